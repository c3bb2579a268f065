import type { RequestPermissionRequest, RequestPermissionResponse } from '@agentclientprotocol/sdk'
import { decidePermission, type Action } from '../../permissions/policy.js'
import { BATON_TOOLS } from '../../turn/activity.js'
import type { Turn, Verdict } from '../../turn/turn.js'
import type { Companion } from './dialect.js'
import { actionOf } from './tool-calls.js'
import type { UpdateReader } from './updates.js'

interface Permissions {
  readonly answer: (request: RequestPermissionRequest) => Promise<RequestPermissionResponse>
  /** The user's reasons for denials. The protocol has no way to pass them on. */
  readonly unsaid: () => string
}

const isBatonTool = ({ tool }: Action): boolean =>
  BATON_TOOLS.some((name) => tool === `mcp__baton__${name}`)

/** Baton never chooses "always", because the program would remember that after this turn. */
export const permissions = (
  turn: Turn,
  label: string,
  reader: UpdateReader,
  decideFirst: NonNullable<Companion['decide']>,
): Permissions => {
  const { host } = turn
  const unsaid: string[] = []

  const answer: Permissions['answer'] = async (request) => {
    const call = reader.readPermissionRequest(request.toolCall, JSON.stringify(request))
    const action = call
      ? actionOf(call)
      : { tool: 'A tool', detail: JSON.stringify(request.toolCall) }
    const verdict: Verdict = isBatonTool(action)
      ? { allowed: true }
      : ((call && (await decideFirst(call))) ?? (await decidePermission(turn, action)))
    if (!verdict.allowed && verdict.hasUserReason)
      unsaid.push(`${action.tool} ${action.detail}\n${verdict.message}`)
    const kind = verdict.allowed ? 'allow_once' : 'reject_once'
    const option = request.options.find((it) => it.kind === kind)
    if (verdict.allowed && !option) {
      const content = `${label} cannot be allowed ${action.tool} just once, so Baton did not allow it.`
      host.emit({ type: 'error', content })
    }
    if (!option || host.signal.aborted) return { outcome: { outcome: 'cancelled' } }
    return { outcome: { outcome: 'selected', optionId: option.optionId } }
  }

  return { answer, unsaid: () => unsaid.join('\n\n') }
}
