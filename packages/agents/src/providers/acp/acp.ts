// Runs one turn of any program that speaks the Agent Client Protocol (ACP).
import { client, methods, RequestError, type ClientContext } from '@agentclientprotocol/sdk'
import type { Program } from '@baton/process'
import type { Usage } from '@baton/shared'
import { addUsage, match, messageOf, nullable, struct, unknownUsage } from '@baton/shared/internal'
import * as t from 'io-ts'
import { unknownLine } from '../../turn/activity.js'
import { describeEarlyExit, endingForError, failed, finished } from '../../turn/endings.js'
import { shouldStopRetrying, type ProviderError } from '../../turn/endings.js'
import type { Turn, TurnEnding, TurnResult } from '../../turn/turn.js'
import { commandList } from './commands.js'
import type { Companion, Dialect } from './dialect.js'
import { fillInForm } from './elicitation.js'
import { errorOf } from './errors.js'
import { configureSession } from './models.js'
import { permissions } from './permissions.js'
import { sendInput } from './send-input.js'
import { openSession } from './session.js'
import { connect } from './transport.js'
import { updateReader } from './updates.js'

/** Gemini may not exit when its input closes. */
const EXIT_GRACE_MS = 500

const Tokens = struct({
  inputTokens: t.number,
  outputTokens: t.number,
  thoughtTokens: nullable(t.number),
  cachedReadTokens: nullable(t.number),
})

const usageOf = (reply: unknown): Usage => {
  const tokens = match(struct({ usage: Tokens }), reply)?.usage
  if (!tokens) return unknownUsage
  const { inputTokens, cachedReadTokens: cachedInputTokens } = tokens
  const outputTokens = tokens.outputTokens + (tokens.thoughtTokens ?? 0)
  return { inputTokens, outputTokens, cachedInputTokens, costUsd: null }
}

export const talk = async (dialect: Dialect, turn: Turn, program: Program): Promise<TurnResult> => {
  const { host } = turn
  const { login } = dialect
  let companion: Companion | undefined
  let isOpen = false
  let updateCount = 0
  let retriesSinceUpdate = 0
  let usage = unknownUsage
  let stoppedRetrying: ProviderError | null = null
  const commands = commandList()
  const reader = updateReader(turn, async (call) => companion?.completeCall?.(call) ?? call)
  const asked = permissions(turn, login.label, reader, () => companion)

  const { stream, closed, isClosed } = connect(program, {
    onUpdate: (update, raw) => {
      updateCount += 1
      retriesSinceUpdate = 0
      commands.read(update)
      // Updates that come before the session is open replay its earlier turns.
      return isOpen ? reader.read(update, raw) : undefined
    },
    onOtherLine: (line) => host.emit(unknownLine(line)),
    onStderr: (line) => {
      const error = dialect.parseRetry(line)
      if (!error) return
      const content = `${login.label} was refused, and may retry: ${error.message}`
      host.emit({ type: 'progress', content, raw: line })
      if (!shouldStopRetrying(error.status ?? null, ++retriesSinceUpdate)) return
      stoppedRetrying = error
      void program.close(0)
    },
  })

  const converse = async (agent: ClientContext): Promise<TurnEnding> => {
    const session = await openSession(agent, dialect, turn, () => updateCount)
    if (!session) return { type: 'forgot' }
    await configureSession(agent, dialect, turn, session)
    companion = await dialect.startCompanion?.(turn, session.id)
    isOpen = true
    if (session.isResumable) host.reportSession(session.id)
    const { cancel } = methods.agent.session
    program.onInterrupt(() => agent.notify(cancel, { sessionId: session.id }).catch(() => null))
    const { stopReason } = await sendInput(agent, turn, {
      label: login.label,
      session,
      companion,
      listCommands: commands.wait,
      // opencode's reply counts only its last model call, also when it is run as a plain ACP program.
      onReply: (reply) => {
        if (session.programName !== 'OpenCode') usage = addUsage(usage, usageOf(reply))
      },
    })
    if (stopReason === 'end_turn') return finished(asked.unsaid())
    return failed(`${login.label} stopped early: ${stopReason}.`)
  }

  // The SDK rejects with a `RequestError` for an error reply, and with another when the program exits.
  const reply = await client({ name: 'baton' })
    .onRequest(methods.client.session.requestPermission, ({ params }) => asked.answer(params))
    .onRequest(methods.client.elicitation.create, (it) => fillInForm(host, it.params, it.signal))
    .connectWith(stream, converse)
    .catch((error: unknown) => {
      if (error instanceof RequestError) return error
      return isClosed() ? null : failed(`${login.label} failed: ${messageOf(error)}`)
    })
  const record = await companion?.finish()
  await program.close(EXIT_GRACE_MS)
  const outcome = await closed
  const { output, sessionCostUsd } = reader.close()
  // A conversation's cost is this turn's only when the conversation is new.
  const costUsd = (turn.session === null && sessionCostUsd) || null
  const total = record && usage.inputTokens === null ? record.usage : { ...usage, costUsd }
  const result = { output, usage: total, checkpoint: record?.checkpoint }

  if (stoppedRetrying) return { ...result, ending: endingForError(login, stoppedRetrying) }
  if (reply instanceof RequestError)
    return { ...result, ending: endingForError(login, errorOf(reply, record?.status)) }
  return { ...result, ending: reply ?? failed(describeEarlyExit(login.label, outcome)) }
}
