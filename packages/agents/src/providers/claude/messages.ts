// The messages of Claude Code's stream-json output, as far as Baton uses them.
import { list, match, nullable, struct, tagged, withDefault } from '@baton/shared/internal'
import * as t from 'io-ts'

const count = withDefault(t.number, 0)
export const flag = withDefault(t.boolean, false)
export const words = withDefault(t.string, '')

const Tokens = struct({
  input_tokens: count,
  cache_creation_input_tokens: count,
  cache_read_input_tokens: count,
  output_tokens: count,
})
export type Tokens = t.TypeOf<typeof Tokens>

const ModelUsage = struct({
  inputTokens: count,
  cacheCreationInputTokens: count,
  cacheReadInputTokens: count,
  outputTokens: count,
  costUSD: nullable(t.number),
})

const Block = t.union([
  tagged('text', { text: t.string }),
  tagged('thinking', { thinking: t.string }),
  tagged('tool_use', { id: t.string, name: t.string, input: t.unknown }),
  tagged('tool_result', { tool_use_id: t.string, is_error: flag, content: t.unknown }),
])
export type Block = t.TypeOf<typeof Block>
export type BlockOf<Type> = Extract<Block, { type: Type }>

/** The blocks of a message's content, without those of kinds that Baton does not use. */
export const blocksOf = (content: unknown): readonly Block[] =>
  t.string.is(content)
    ? [{ type: 'text', text: content }]
    : (match(t.UnknownArray, content) ?? []).flatMap((block) => match(Block, block) ?? [])

const Parts = list(struct({ type: t.string, text: nullable(t.string) }))

/** A message's or a tool's content as text. A picture becomes `[image]`. */
export const textOf = (content: unknown): string =>
  t.string.is(content)
    ? content
    : (match(Parts, content) ?? []).map((part) => part.text ?? `[${part.type}]`).join('\n')

export const Delta = struct({
  delta: t.union([
    tagged('text_delta', { text: t.string }),
    tagged('thinking_delta', { thinking: t.string }),
  ]),
})

export const Message = t.union([
  tagged('result', {
    subtype: nullable(t.string),
    is_error: flag,
    result: words,
    errors: withDefault(list(t.string), []),
    /** 0 when the program answered by itself, as for /context. */
    num_turns: nullable(t.number),
    api_error_status: nullable(t.number),
    total_cost_usd: nullable(t.number),
    usage: nullable(Tokens),
    model_usage_since_last_result: nullable(t.record(t.string, ModelUsage)),
  }),
  tagged('system', { subtype: t.string }),
  tagged('stream_event', { event: t.unknown, parent_tool_use_id: nullable(t.string) }),
  tagged('assistant', {
    parent_tool_use_id: nullable(t.string),
    message: struct({
      id: words,
      model: nullable(t.string),
      content: list(t.unknown),
      usage: nullable(Tokens),
    }),
  }),
  tagged('user', {
    parent_tool_use_id: nullable(t.string),
    message: struct({ content: t.unknown }),
    tool_use_result: t.unknown,
  }),
  tagged('conversation_reset', {}),
  tagged('command_lifecycle', { command_uuid: t.string, state: t.string }),
  tagged('rate_limit_event', {
    rate_limit_info: struct({
      status: t.string,
      rateLimitType: nullable(t.string),
      /** From 0 to 1. */
      utilization: nullable(t.number),
      resetsAt: nullable(t.number),
    }),
  }),
  tagged('control_request', { request_id: t.string, request: t.unknown }),
  tagged('control_cancel_request', { request_id: t.string }),
  tagged('control_response', { response: struct({ request_id: t.string, response: t.unknown }) }),
])
export type MessageOf<Type> = Extract<t.TypeOf<typeof Message>, { type: Type }>

/** The `system` lines that steer a turn. notices.ts has those that are only shown. */
export const SystemEvent = t.union([
  struct({
    subtype: t.literal('init'),
    session_id: t.string,
    model: nullable(t.string),
    mcp_servers: withDefault(list(struct({ name: t.string, status: t.string })), []),
  }),
  struct({
    subtype: t.literal('status'),
    status: nullable(t.string),
    /** With the status `requesting`, the user's messages that this call of the model holds. */
    user_message_uuids: withDefault(list(t.string), []),
  }),
  struct({ subtype: t.literal('session_state_changed'), state: t.string }),
  struct({
    subtype: t.literal('api_retry'),
    attempt: count,
    max_retries: count,
    retry_delay_ms: count,
    error_status: nullable(t.number),
    error: t.unknown,
  }),
])
export type SystemEventOf<Subtype> = Extract<t.TypeOf<typeof SystemEvent>, { subtype: Subtype }>

/** The reply to `get_settings`. */
export const Settings = struct({
  applied: struct({ model: nullable(t.string), effort: nullable(t.string) }),
})

/** The model that Claude Code names in messages that it wrote itself. */
export const SYNTHETIC = '<synthetic>'
