// The messages of Claude Code's stream-json output, as far as Baton uses them.
import type { Usage } from '@baton/shared'
import { addUsage, list, match, nullable, struct, tagged } from '@baton/shared/internal'
import { unknownUsage, withDefault } from '@baton/shared/internal'
import * as t from 'io-ts'

const count = withDefault(t.number, 0)
const flag = withDefault(t.boolean, false)

const Tokens = struct({
  input_tokens: count,
  cache_creation_input_tokens: count,
  cache_read_input_tokens: count,
  output_tokens: count,
})

const ModelUsage = struct({
  inputTokens: count,
  cacheCreationInputTokens: count,
  cacheReadInputTokens: count,
  outputTokens: count,
  costUSD: nullable(t.number),
})

const Part = struct({ type: t.string, text: nullable(t.string) })
const ToolOutput = withDefault(t.union([t.string, list(Part)]), '')

const Block = t.union([
  tagged('text', { text: t.string }),
  tagged('tool_use', { id: t.string, name: t.string, input: t.unknown }),
  tagged('tool_result', { tool_use_id: t.string, is_error: flag, content: ToolOutput }),
])

export type Block = t.TypeOf<typeof Block>

/** The blocks of a message's content, without those of kinds that Baton does not use. */
export const blocksOf = (content: unknown): readonly Block[] =>
  (match(t.UnknownArray, content) ?? []).flatMap((block) => match(Block, block) ?? [])

export const TextDelta = struct({ delta: tagged('text_delta', { text: t.string }) })

const Result = tagged('result', {
  subtype: nullable(t.string),
  is_error: flag,
  result: withDefault(t.string, ''),
  errors: withDefault(list(t.string), []),
  api_error_status: nullable(t.number),
  total_cost_usd: nullable(t.number),
  usage: nullable(Tokens),
  model_usage_since_last_result: nullable(t.record(t.string, ModelUsage)),
})

export const Message = t.union([
  Result,
  tagged('system', {
    subtype: t.string,
    session_id: nullable(t.string),
    attempt: count,
    max_retries: count,
    retry_delay_ms: count,
    error_status: nullable(t.number),
    error: t.unknown,
  }),
  tagged('stream_event', { event: t.unknown, parent_tool_use_id: nullable(t.string) }),
  tagged('assistant', {
    parent_tool_use_id: nullable(t.string),
    message: struct({
      id: withDefault(t.string, ''),
      model: nullable(t.string),
      content: list(t.unknown),
      usage: nullable(Tokens),
    }),
  }),
  tagged('user', { message: struct({ content: t.unknown }) }),
  tagged('rate_limit_event', {
    rate_limit_info: struct({ status: t.string, resetsAt: nullable(t.number) }),
  }),
  tagged('control_request', {
    request_id: t.string,
    request: struct({ subtype: t.string, tool_name: withDefault(t.string, ''), input: t.unknown }),
  }),
  tagged('control_response', {}),
])
export type MessageOf<Type> = Extract<t.TypeOf<typeof Message>, { type: Type }>

export const usageOfTokens = (tokens: t.TypeOf<typeof Tokens>): Usage => ({
  inputTokens:
    tokens.input_tokens + tokens.cache_creation_input_tokens + tokens.cache_read_input_tokens,
  cachedInputTokens: tokens.cache_read_input_tokens,
  outputTokens: tokens.output_tokens,
  costUsd: null,
})

const nothingUsed: Usage = { inputTokens: 0, cachedInputTokens: 0, outputTokens: 0, costUsd: 0 }

/** `total_cost_usd` is for the whole conversation, so it is this turn's cost only in a new one. */
export const usageOfResult = (result: MessageOf<'result'>, resumed: boolean): Usage => {
  if (!result.model_usage_since_last_result) {
    const tokens = result.usage ? usageOfTokens(result.usage) : unknownUsage
    return { ...tokens, costUsd: resumed ? null : result.total_cost_usd }
  }
  const models = Object.values(result.model_usage_since_last_result).map((model): Usage => ({
    inputTokens: model.inputTokens + model.cacheCreationInputTokens + model.cacheReadInputTokens,
    cachedInputTokens: model.cacheReadInputTokens,
    outputTokens: model.outputTokens,
    costUsd: model.costUSD,
  }))
  return models.length > 0 ? models.reduce(addUsage) : nothingUsed
}
