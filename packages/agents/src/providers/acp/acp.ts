import { client, methods, RequestError } from '@agentclientprotocol/sdk'
import type {
  ClientContext,
  RequestPermissionRequest,
  RequestPermissionResponse,
} from '@agentclientprotocol/sdk'
import { describeFailure } from '@baton/process'
import type { Usage } from '@baton/shared'
import { match, messageOf, nullable, struct, unknownUsage } from '@baton/shared/internal'
import * as t from 'io-ts'
import type { Provider, Turn, TurnEnding, Verdict } from '../../turn.js'
import { judge } from '../policy.js'
import { batonTools, unknownLine } from '../tool-call.js'
import { endingFor, givesUp, type Trouble } from '../trouble.js'
import * as dialects from './dialects.js'
import { openSession, promptOf } from './session.js'
import { transport } from './transport.js'
import { followUpdates, ToolCall } from './updates.js'

const AUTH_REQUIRED = -32000
/** Gemini may not exit when its input closes. */
const EXIT_GRACE_MS = 500

const Reply = struct({
  usage: struct({
    inputTokens: t.number,
    outputTokens: t.number,
    cachedReadTokens: nullable(t.number),
  }),
})

const usageOf = (reply: unknown): Usage => {
  const usage = match(Reply, reply)?.usage
  if (!usage) return unknownUsage
  const { inputTokens, outputTokens, cachedReadTokens } = usage
  return { inputTokens, outputTokens, cachedInputTokens: cachedReadTokens, costUsd: null }
}

const troubleOf = (error: RequestError): Trouble => {
  const details = match(struct({ details: t.string }), error.data)?.details
  const status = error.code === AUTH_REQUIRED ? 401 : error.code > 0 ? error.code : null
  return { message: [error.message, details].filter(Boolean).join(': '), status }
}

/** Only a choice for this one call is ever made, so that the program remembers nothing. */
const choose = (
  { options }: RequestPermissionRequest,
  verdict: Verdict,
): RequestPermissionResponse => {
  const option = options.find(
    ({ kind }) => kind === (verdict.allowed ? 'allow_once' : 'reject_once'),
  )
  return {
    outcome: option ? { outcome: 'selected', optionId: option.optionId } : { outcome: 'cancelled' },
  }
}

interface Seen {
  updates: number
  /** Requests refused since the last update. */
  refusals: number
  sessionId: string | null
  usage: Usage
  gaveUp: Trouble | null
}

const speak =
  (dialectOf: (turn: Turn) => dialects.Dialect): Provider =>
  async (turn) => {
    const { host } = turn
    const { login, argv, env, refusalIn, review } = dialectOf(turn)
    const sinceMs = Date.now()
    const program = await turn.launch(argv, env)
    const updates = followUpdates(host)
    const unsaid: string[] = []
    const seen: Seen = {
      updates: 0,
      refusals: 0,
      sessionId: null,
      usage: unknownUsage,
      gaveUp: null,
    }

    const onErrorLine = (line: string): void => {
      const refusal = refusalIn(line)
      if (!refusal) return
      seen.refusals += 1
      const content = `${login.label} was refused, and may retry: ${refusal.message}`
      host.emit({ type: 'progress', content, raw: line })
      if (!givesUp(refusal.status ?? null, seen.refusals)) return
      seen.gaveUp = refusal
      void program.close(0)
    }

    const { stream, gone } = transport(program, {
      onUpdate: (update, raw) => {
        seen.updates += 1
        seen.refusals = 0
        if (seen.sessionId !== null) updates.take(update, raw)
      },
      onOther: (line) => host.emit(unknownLine(line)),
      onErrorLine,
    })

    const permit = async (params: RequestPermissionRequest): Promise<RequestPermissionResponse> => {
      const call = match(ToolCall, params.toolCall)
      const action = call
        ? updates.asking(call, JSON.stringify(params))
        : { tool: 'A tool', detail: JSON.stringify(params.toolCall) }
      const verdict: Verdict = batonTools.some((name) => action.tool === `mcp__baton__${name}`)
        ? { allowed: true }
        : await judge(turn, action)
      if (!verdict.allowed && verdict.hasUserReason)
        unsaid.push(`${action.tool} ${action.detail}\n${verdict.message}`)
      if (verdict.allowed && !params.options.some(({ kind }) => kind === 'allow_once'))
        host.emit({
          type: 'error',
          content: `${login.label} cannot be allowed ${action.tool} just once, so Baton did not allow it.`,
        })
      return host.signal.aborted ? { outcome: { outcome: 'cancelled' } } : choose(params, verdict)
    }

    const converse = async (agent: ClientContext): Promise<TurnEnding> => {
      const session = await openSession(agent, turn, () => seen.updates)
      if (!session) return { type: 'forgot' }
      const sessionId = (seen.sessionId = session.id)
      if (session.lasts) host.reportSession(sessionId)
      program.onInterrupt(
        () => void agent.notify(methods.agent.session.cancel, { sessionId }).catch(messageOf),
      )
      const reply = await agent.request(methods.agent.session.prompt, {
        sessionId,
        prompt: promptOf(turn),
      })
      // opencode, when it runs as a plain ACP program, would give a part as the whole.
      if (session.name !== 'OpenCode') seen.usage = usageOf(reply)
      return reply.stopReason === 'end_turn'
        ? { type: 'finished', unsaid: unsaid.join('\n\n') || null }
        : { type: 'failed', error: `${login.label} stopped early: ${reply.stopReason}.` }
    }

    const outcome = await client({ name: 'baton' })
      .onRequest(methods.client.session.requestPermission, ({ params }) => permit(params))
      .connectWith(stream, converse)
      .catch((error: unknown) => (error instanceof RequestError ? error : null))
    await program.close(EXIT_GRACE_MS)
    const exit = await gone
    const { output, sessionCostUsd } = updates.result()
    const reviewed =
      seen.sessionId && !host.signal.aborted
        ? await review?.(seen.sessionId, sinceMs).catch(() => null)
        : null
    // A conversation's cost is this turn's only when the conversation is new.
    const costUsd = (turn.session === null && sessionCostUsd) || null
    const result = { output, usage: reviewed?.usage ?? { ...seen.usage, costUsd } }

    if (seen.gaveUp) return { ...result, ending: endingFor(login, seen.gaveUp) }
    if (outcome instanceof RequestError) {
      const { message, status } = troubleOf(outcome)
      return {
        ...result,
        ending: endingFor(login, { message, status: status ?? reviewed?.status }),
      }
    }
    const error = describeFailure(exit) ?? `${login.label} exited before it finished the turn.`
    return { ...result, ending: outcome ?? { type: 'failed', error } }
  }

export const gemini: Provider = speak(dialects.gemini)
export const opencode: Provider = speak(dialects.opencode)
export const acp: Provider = speak(dialects.generic)
