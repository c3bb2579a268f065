// The messages of Codex's app-server, as far as Baton uses them.
import { list, match, nullable, struct, tagged, withDefault } from '@baton/shared/internal'
import * as t from 'io-ts'
import type { Action } from '../../permissions/policy.js'
import { detailOf } from '../../turn/activity.js'
import type { ProviderError } from '../../turn/endings.js'

const text = withDefault(t.string, '')
const count = withDefault(t.number, 0)
const call = { id: t.string, status: text }

const Change = struct({ path: t.string, kind: struct({ move_path: nullable(t.string) }) })

export const Item = t.union([
  tagged('agentMessage', { id: t.string, text }),
  tagged('commandExecution', { ...call, command: t.string, aggregatedOutput: text }),
  tagged('fileChange', { ...call, changes: list(Change) }),
  tagged('mcpToolCall', {
    ...call,
    server: t.string,
    tool: t.string,
    arguments: t.unknown,
    result: nullable(struct({ content: list(struct({ text })) })),
    error: nullable(struct({ message: t.string })),
  }),
])
export type Item = t.TypeOf<typeof Item>
type ToolItem = Exclude<Item, { type: 'agentMessage' }>

const TurnError = struct({
  message: t.string,
  codexErrorInfo: t.unknown,
  additionalDetails: nullable(t.string),
})
const Tokens = struct({ inputTokens: count, cachedInputTokens: count, outputTokens: count })
export type Tokens = t.TypeOf<typeof Tokens>
const Window = nullable(struct({ usedPercent: count, resetsAt: nullable(t.number) }))

const on = <M extends string, P extends t.Props>(
  method: M,
  params: P,
): t.TypeC<{ method: t.LiteralC<M>; params: t.TypeC<P> }> =>
  t.type({ method: t.literal(method), params: t.type(params) })

export const Notification = t.union([
  on('item/started', { item: t.unknown }),
  on('item/completed', { item: t.unknown }),
  on('item/agentMessage/delta', { delta: t.string }),
  on('thread/tokenUsage/updated', { tokenUsage: struct({ total: Tokens, last: Tokens }) }),
  on('account/rateLimits/updated', { rateLimits: struct({ primary: Window, secondary: Window }) }),
  on('error', { error: TurnError, willRetry: withDefault(t.boolean, false) }),
  on('turn/started', { turn: struct({ id: t.string }) }),
  on('turn/completed', { turn: struct({ status: t.string, error: nullable(TurnError) }) }),
])

export const WithThreadId = struct({ threadId: t.string })
export const OpenedThread = struct({ thread: struct({ id: t.string }) })
export const ApprovalRequest = struct({
  itemId: text,
  command: nullable(t.string),
  cwd: nullable(t.string),
  grantRoot: nullable(t.string),
  permissions: t.unknown,
})

const WithStatus = t.record(t.string, struct({ httpStatusCode: nullable(t.number) }))

export const errorOf = (error: t.TypeOf<typeof TurnError>): ProviderError => {
  const info = error.codexErrorInfo
  const named =
    info === 'unauthorized' ? 401 : /^(usage|rate)LimitExceeded$/.test(String(info)) ? 429 : null
  const status = named ?? Object.values(match(WithStatus, info) ?? {})[0]?.httpStatusCode
  return { message: [error.message, error.additionalDetails].filter(Boolean).join(': '), status }
}

/** Codex sends `ls` as `/bin/bash -lc 'ls'`. Only a system shell with one plain argument is removed. */
const SHELL_CALL = /^(?:\/usr)?\/bin\/(?:ba|z)?sh -l?c (?:'([^']*)'|"([^"$`\\!]*)"|([\w./-]+))$/

export const commandAction = (wrapped: string): Action => {
  const [, single, double, bare] = SHELL_CALL.exec(wrapped) ?? []
  return { tool: 'Bash', detail: single ?? double ?? bare ?? wrapped }
}

export const actionOf = (item: ToolItem): Action => {
  if (item.type === 'commandExecution') return commandAction(item.command)
  if (item.type === 'mcpToolCall')
    return { tool: `mcp__${item.server}__${item.tool}`, detail: detailOf(item.arguments) }
  const paths = item.changes.flatMap(({ path, kind: { move_path: to } }) =>
    to ? [path, to] : path,
  )
  return { tool: 'Edit', detail: paths.join('\n'), paths }
}

export const resultOf = (item: ToolItem): string => {
  if (item.type === 'commandExecution') return item.aggregatedOutput || item.status
  if (item.type === 'fileChange') return item.status
  return item.error?.message ?? item.result?.content.map((it) => it.text).join('\n') ?? item.status
}
