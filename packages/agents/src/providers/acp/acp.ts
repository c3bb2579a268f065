// Talks to any program that speaks the Agent Client Protocol (ACP).
import { client, methods, RequestError, type ClientContext } from '@agentclientprotocol/sdk'
import type { RequestPermissionRequest, RequestPermissionResponse } from '@agentclientprotocol/sdk'
import type { Program } from '@baton/process'
import type { Usage } from '@baton/shared'
import { match, nullable, struct, unknownUsage } from '@baton/shared/internal'
import * as t from 'io-ts'
import { decidePermission } from '../../permissions/policy.js'
import { BATON_TOOLS, unknownLine } from '../../turn/activity.js'
import { describeEarlyExit, endingForError, failed, finished } from '../../turn/endings.js'
import { shouldStopRetrying, type ProviderError } from '../../turn/endings.js'
import type { Provider, Turn, TurnEnding, TurnResult, Verdict } from '../../turn/turn.js'
import * as dialects from './dialects.js'
import type { Dialect } from './dialects.js'
import { openSession, promptOf } from './session.js'
import { connect } from './transport.js'
import { updateReader } from './updates.js'

const AUTH_REQUIRED = -32000
/** Gemini may not exit when its input closes. */
const EXIT_GRACE_MS = 500

const Tokens = struct({
  inputTokens: t.number,
  outputTokens: t.number,
  cachedReadTokens: nullable(t.number),
})

const usageOf = (reply: unknown): Usage => {
  const tokens = match(struct({ usage: Tokens }), reply)?.usage
  if (!tokens) return unknownUsage
  const { inputTokens, outputTokens, cachedReadTokens } = tokens
  return { inputTokens, outputTokens, cachedInputTokens: cachedReadTokens, costUsd: null }
}

const errorOf = (error: RequestError, recordedStatus?: number | null): ProviderError => {
  const details = match(struct({ details: t.string }), error.data)?.details
  const status = error.code === AUTH_REQUIRED ? 401 : error.code > 0 ? error.code : recordedStatus
  return { message: [error.message, details].filter(Boolean).join(': '), status }
}

const talk = async (dialect: Dialect, turn: Turn, program: Program): Promise<TurnResult> => {
  const { host } = turn
  const login = dialect.login(turn)
  const startedMs = Date.now()
  const reader = updateReader(host)
  const unsaid: string[] = []
  let updateCount = 0
  let retriesSinceUpdate = 0
  let sessionId: string | null = null
  let usage = unknownUsage
  let stoppedRetrying: ProviderError | null = null

  const { stream, closed } = connect(program, {
    onUpdate: (update, raw) => {
      updateCount += 1
      retriesSinceUpdate = 0
      // Updates that come before the session is open replay its earlier turns.
      if (sessionId !== null) reader.read(update, raw)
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

  /** Baton never chooses "always", because the program would remember that after this turn. */
  const answer = async (request: RequestPermissionRequest): Promise<RequestPermissionResponse> => {
    const action = reader.readPermissionRequest(request.toolCall, JSON.stringify(request))
    const verdict: Verdict = BATON_TOOLS.some((name) => action.tool === `mcp__baton__${name}`)
      ? { allowed: true }
      : await decidePermission(turn, action)
    if (!verdict.allowed && verdict.hasUserReason)
      unsaid.push(`${action.tool} ${action.detail}\n${verdict.message}`)
    const kind = verdict.allowed ? 'allow_once' : 'reject_once'
    const option = request.options.find((it) => it.kind === kind)
    if (verdict.allowed && !option) {
      const content = `${login.label} cannot be allowed ${action.tool} just once, so Baton did not allow it.`
      host.emit({ type: 'error', content })
    }
    if (!option || host.signal.aborted) return { outcome: { outcome: 'cancelled' } }
    return { outcome: { outcome: 'selected', optionId: option.optionId } }
  }

  const converse = async (agent: ClientContext): Promise<TurnEnding> => {
    const session = await openSession(agent, turn, () => updateCount)
    if (!session) return { type: 'forgot' }
    sessionId = session.id
    if (session.isResumable) host.reportSession(sessionId)
    const { cancel, prompt } = methods.agent.session
    program.onInterrupt(() => agent.notify(cancel, { sessionId: session.id }).catch(() => null))
    const reply = await agent.request(prompt, { sessionId, prompt: promptOf(turn) })
    // opencode's reply counts only its last model call, also when it is run as a plain ACP program.
    if (session.programName !== 'OpenCode') usage = usageOf(reply)
    if (reply.stopReason === 'end_turn') return finished(unsaid.join('\n\n'))
    return failed(`${login.label} stopped early: ${reply.stopReason}.`)
  }

  // The SDK rejects with a `RequestError` for an error reply, and otherwise when the program exits.
  const reply = await client({ name: 'baton' })
    .onRequest(methods.client.session.requestPermission, ({ params }) => answer(params))
    .connectWith(stream, converse)
    .catch((error: unknown) => (error instanceof RequestError ? error : null))
  await program.close(EXIT_GRACE_MS)
  const outcome = await closed
  const { output, sessionCostUsd } = reader.close()
  const recordedId = host.signal.aborted ? null : sessionId
  const record = recordedId ? await dialect.readRecord?.(turn, recordedId, startedMs) : null
  // A conversation's cost is this turn's only when the conversation is new.
  const costUsd = (turn.session === null && sessionCostUsd) || null
  const result = { output, usage: record?.usage ?? { ...usage, costUsd } }

  if (stoppedRetrying) return { ...result, ending: endingForError(login, stoppedRetrying) }
  if (reply instanceof RequestError)
    return { ...result, ending: endingForError(login, errorOf(reply, record?.status)) }
  return { ...result, ending: reply ?? failed(describeEarlyExit(login.label, outcome)) }
}

export const acpProvider = (name: keyof typeof dialects): Provider => ({
  ...dialects[name],
  talk: (turn, program) => talk(dialects[name], turn, program),
})
