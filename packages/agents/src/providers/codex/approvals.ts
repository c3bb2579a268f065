// Reads Codex's requests for permission.
import { match, nullable, struct, withDefault } from '@baton/shared/internal'
import * as t from 'io-ts'
import type { Action } from '../../permissions/policy.js'
import { wholeInput } from '../../turn/activity.js'
import type { Call } from './json-rpc.js'
import { commandAction } from './messages.js'

const ApprovalRequest = struct({
  itemId: withDefault(t.string, ''),
  command: nullable(t.string),
  cwd: nullable(t.string),
  grantRoot: nullable(t.string),
  permissions: t.unknown,
})

const McpToolApproval = struct({
  serverName: t.string,
  _meta: struct({
    codex_approval_kind: t.literal('mcp_tool_call'),
    tool_name: t.string,
    tool_params: t.unknown,
  }),
})

/** What a request asks permission for, and the replies that allow and deny it. */
interface Approval {
  readonly action: Action
  readonly allow: object
  readonly deny: object
}

const parseMcpApproval = (params: unknown): Approval | null => {
  const request = match(McpToolApproval, params)
  if (!request) return null
  const { tool_name: name, tool_params: input } = request._meta
  return {
    action: { tool: `mcp__${request.serverName}__${name}`, detail: wholeInput(input) },
    allow: { action: 'accept', content: {} },
    deny: { action: 'decline' },
  }
}

export const parseApproval = (
  { method, params }: Call,
  actions: ReadonlyMap<string, Action>,
): Approval | null => {
  if (method === 'mcpServer/elicitation/request') return parseMcpApproval(params)
  const request = match(ApprovalRequest, params)
  if (!request || !method.endsWith('/requestApproval')) return null
  const { permissions, grantRoot, command, cwd, itemId } = request
  if (method === 'item/permissions/requestApproval')
    return {
      action: { tool: 'Sandbox access', detail: JSON.stringify(permissions) },
      allow: { permissions, scope: 'turn' },
      deny: { permissions: {}, scope: 'turn' },
    }
  const replies = { allow: { decision: 'accept' }, deny: { decision: 'decline' } }
  if (grantRoot) return { action: { tool: 'Edit', detail: grantRoot }, ...replies }
  const action = command ? { ...commandAction(command), folder: cwd } : actions.get(itemId)
  return { action: action ?? { tool: method, detail: JSON.stringify(params) }, ...replies }
}
