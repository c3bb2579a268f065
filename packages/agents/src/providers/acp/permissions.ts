import type { RequestPermissionRequest, RequestPermissionResponse } from '@agentclientprotocol/sdk'
import { match, struct } from '@baton/shared/internal'
import * as t from 'io-ts'
import { decidePermission, type Action } from '../../permissions/policy.js'
import { BATON_TOOLS, wholeInput } from '../../turn/activity.js'
import { patchOfAll } from '../../turn/edits.js'
import type { Turn, Verdict } from '../../turn/turn.js'
import type { Companion } from './dialect.js'
import { actionOf, callIn, folderNamedIn, type Call } from './tool-calls.js'
import type { UpdateReader } from './updates.js'

interface Permissions {
  readonly answer: (request: RequestPermissionRequest) => Promise<RequestPermissionResponse>
  /** The user's reasons for denials. The protocol has no way to pass them on. */
  readonly unsaid: () => string
}

const isBatonTool = ({ tool }: Action): boolean =>
  BATON_TOOLS.some((name) => tool === `mcp__baton__${name}`)

/** Gemini names an MCP tool here. Its title is meant for people. */
const GeminiMcpTool = struct({
  _meta: struct({
    'gemini-cli': struct({ mcp: struct({ server_name: t.string, tool_name: t.string }) }),
  }),
})

/** The call with all that a prompt must show of it. */
const promptedAction = (
  { cwd }: Turn,
  call: Call,
  request: unknown,
  companion?: Companion,
): Action => {
  const action = actionOf(call)
  if (action.tool === 'Bash')
    return { ...action, folder: folderNamedIn(cwd, call.input) ?? companion?.folderOf?.(call) }
  if (action.paths) return { ...action, patch: patchOfAll(call.edits) }
  if (action.tool === 'WebFetch' || isBatonTool(action)) return action
  // opencode asks this before it touches a file outside the working folder. The path says it all.
  // `call` may have the tool's own input too by now, so only the request's counts.
  const asked = match(t.UnknownRecord, callIn(request)?.input) ?? {}
  if (Object.keys(asked).join() === 'filepath,parentDir') return action
  const mcp = match(GeminiMcpTool, request)?._meta['gemini-cli'].mcp
  const tool = mcp ? `mcp__${mcp.server_name}__${mcp.tool_name}` : action.tool
  return {
    tool,
    detail: wholeInput(call.input) || action.detail || call.output || (call.title ?? ''),
  }
}

/** Baton never chooses "always", because the program would remember that after this turn. */
export const permissions = (
  turn: Turn,
  label: string,
  reader: UpdateReader,
  companionNow: () => Companion | undefined,
): Permissions => {
  const { host } = turn
  const unsaid: string[] = []

  const answer: Permissions['answer'] = async (request) => {
    const call = reader.readPermissionRequest(request.toolCall, JSON.stringify(request))
    const companion = companionNow()
    const action = call
      ? promptedAction(turn, call, request.toolCall, companion)
      : { tool: 'A tool', detail: JSON.stringify(request.toolCall) }
    const verdict: Verdict = isBatonTool(action)
      ? { allowed: true }
      : ((call && (await companion?.decide?.(call))) ?? (await decidePermission(turn, action)))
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
