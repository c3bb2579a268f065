// The messages of Codex's app-server, as far as Baton uses them.
import { list, match, nullable, struct, tagged, withDefault } from '@baton/shared/internal'
import * as t from 'io-ts'
import type { Action } from '../policy.js'
import type { Trouble } from '../trouble.js'

const text = withDefault(t.string, '')
const count = withDefault(t.number, 0)

const Change = struct({ path: t.string, kind: struct({ move_path: nullable(t.string) }) })

export const Item = t.union([
  tagged('agentMessage', { id: t.string, text }),
  tagged('commandExecution', {
    id: t.string,
    command: t.string,
    status: text,
    aggregatedOutput: text,
  }),
  tagged('fileChange', { id: t.string, status: text, changes: list(Change) }),
  tagged('mcpToolCall', {
    id: t.string,
    server: t.string,
    tool: t.string,
    status: text,
    arguments: t.unknown,
    result: nullable(struct({ content: list(struct({ text })) })),
    error: nullable(struct({ message: t.string })),
  }),
])
export type Item = t.TypeOf<typeof Item>

const TurnError = struct({
  message: t.string,
  codexErrorInfo: t.unknown,
  additionalDetails: nullable(t.string),
})
const Tokens = struct({ inputTokens: count, cachedInputTokens: count, outputTokens: count })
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

export const Addressed = struct({ threadId: t.string })
export const Thread = struct({ thread: struct({ id: t.string }) })
export const Approval = struct({
  itemId: text,
  command: nullable(t.string),
  cwd: nullable(t.string),
  grantRoot: nullable(t.string),
  permissions: t.unknown,
})

const WithStatus = t.record(t.string, struct({ httpStatusCode: nullable(t.number) }))

export const troubleOf = (error: t.TypeOf<typeof TurnError>): Trouble => {
  const info = error.codexErrorInfo
  const named =
    info === 'unauthorized' ? 401 : /^(usage|rate)LimitExceeded$/.test(String(info)) ? 429 : null
  const status = named ?? Object.values(match(WithStatus, info) ?? {})[0]?.httpStatusCode
  return { message: [error.message, error.additionalDetails].filter(Boolean).join(': '), status }
}

/** Codex wraps each command in a system shell. The wrapper goes only where that is beyond doubt. */
export const commandAction = (wrapped: string): Action => {
  const [, single, double, bare] =
    /^(?:\/usr)?\/bin\/(?:ba|z)?sh -l?c (?:'([^']*)'|"([^"$`\\!]*)"|([\w./-]+))$/.exec(wrapped) ??
    []
  return { tool: 'Bash', detail: single ?? double ?? bare ?? wrapped }
}

export const editAction = (changes: readonly t.TypeOf<typeof Change>[]): Action => {
  const paths = changes.flatMap(({ path, kind }) =>
    kind.move_path ? [path, kind.move_path] : [path],
  )
  return { tool: 'Edit', detail: paths.join('\n'), paths }
}
