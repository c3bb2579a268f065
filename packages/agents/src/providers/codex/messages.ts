// The items and notifications of Codex's app-server, as far as Baton uses them.
import { list, nullable, struct, tagged, withDefault } from '@baton/shared/internal'
import * as t from 'io-ts'
import type { Action } from '../../permissions/policy.js'
import { commandsIn } from '../../permissions/shell-line.js'
import { TurnError } from './errors.js'

const text = withDefault(t.string, '')
const count = withDefault(t.number, 0)
const texts = withDefault(list(t.string), [])
const call = { id: t.string, status: text }

const Change = struct({
  path: t.string,
  kind: struct({ type: t.string, move_path: nullable(t.string) }),
  diff: text,
})
export type Change = t.TypeOf<typeof Change>

export const ToolItem = t.union([
  tagged('commandExecution', {
    ...call,
    command: t.string,
    commandActions: withDefault(list(struct({ type: t.string, command: text })), []),
    aggregatedOutput: text,
    exitCode: nullable(t.number),
  }),
  tagged('fileChange', { ...call, changes: list(Change) }),
  tagged('mcpToolCall', {
    ...call,
    server: t.string,
    tool: t.string,
    arguments: t.unknown,
    result: nullable(struct({ content: list(struct({ text })) })),
    error: nullable(struct({ message: t.string })),
  }),
  // Older models work with sub-agents by the first of these, and newer ones by both.
  tagged('collabAgentToolCall', {
    ...call,
    tool: t.string,
    prompt: text,
    receiverThreadIds: texts,
  }),
  tagged('subAgentActivity', { ...call, kind: t.string, agentThreadId: t.string, agentPath: text }),
  tagged('webSearch', { ...call, query: text }),
  tagged('imageView', { ...call, path: t.string }),
])
export type ToolItem = t.TypeOf<typeof ToolItem>

const AsyncQuestion = struct({ title: t.string, options: texts })
export type AsyncQuestion = t.TypeOf<typeof AsyncQuestion>

export const Item = t.union([
  ...ToolItem.types,
  tagged('userMessage', { clientId: nullable(t.string), content: list(struct({ text })) }),
  tagged('agentMessage', { text, questions: withDefault(list(AsyncQuestion), []) }),
  tagged('reasoning', { summary: texts, content: texts }),
  tagged('plan', { text }),
  tagged('enteredReviewMode', { review: text }),
  tagged('exitedReviewMode', {}),
  tagged('contextCompaction', {}),
])
export type Item = t.TypeOf<typeof Item>

const Tokens = struct({
  totalTokens: count,
  inputTokens: count,
  cachedInputTokens: count,
  outputTokens: count,
})
/** `total` is for the whole conversation, and `last` for the latest model call. */
const TokenUsage = struct({ total: Tokens, last: Tokens, modelContextWindow: count })
export type TokenUsage = t.TypeOf<typeof TokenUsage>

const Window = struct({ usedPercent: count, windowDurationMins: count, resetsAt: count })
export type Window = t.TypeOf<typeof Window>

const HookRun = struct({ eventName: text, status: text, entries: list(struct({ text })) })

const on = <M extends string, P extends t.Props>(
  method: M,
  params: P,
): t.TypeC<{ method: t.LiteralC<M>; params: t.TypeC<P> }> =>
  t.type({ method: t.literal(method), params: t.type(params) })

export const Notification = t.union([
  on('item/started', { item: Item }),
  on('item/completed', { item: Item }),
  on('item/agentMessage/delta', { delta: t.string }),
  on('item/reasoning/summaryPartAdded', {}),
  on('item/reasoning/summaryTextDelta', { delta: t.string }),
  on('item/commandExecution/outputDelta', { itemId: t.string, delta: t.string }),
  on('turn/plan/updated', { plan: list(struct({ step: t.string, status: t.string })) }),
  on('thread/tokenUsage/updated', { tokenUsage: TokenUsage }),
  on('account/rateLimits/updated', {
    rateLimits: struct({ primary: nullable(Window), secondary: nullable(Window) }),
  }),
  on('mcpServer/startupStatus/updated', { name: t.string, error: nullable(t.string) }),
  on('hook/completed', { run: HookRun }),
  on('model/rerouted', { toModel: t.string }),
  on('error', { error: TurnError, willRetry: withDefault(t.boolean, false) }),
  on('turn/started', { turn: struct({ id: t.string }) }),
  on('turn/completed', {
    turn: struct({ id: t.string, status: t.string, error: nullable(TurnError) }),
  }),
])
export type Notification = t.TypeOf<typeof Notification>

const SYSTEM_SHELL = /^(\/usr(\/local)?|\/opt\/homebrew)?\/bin\/(ba|z)?sh -l?c$/

/** Codex sends `ls` as `/bin/bash -lc 'ls'`. Only a system shell with one argument is removed. */
export const commandAction = (wrapped: string): Action => {
  const [command, ...others] = commandsIn(wrapped) ?? []
  const [shell, flag, script] = command?.words ?? []
  const isWrapper =
    others.length === 0 &&
    wrapped === [shell, flag, script].map((word) => word?.text).join(' ') &&
    SYSTEM_SHELL.test(`${shell?.text} ${flag?.text}`)
  return { tool: 'Bash', detail: isWrapper && script ? script.value : wrapped }
}
