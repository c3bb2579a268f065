// Counts a turn's tokens and cost.
import type { Usage } from '@baton/shared'
import { addUsage, unknownUsage } from '@baton/shared/internal'
import type { MessageOf, Tokens } from './messages.js'

const usageOfTokens = (tokens: Tokens): Usage => ({
  inputTokens:
    tokens.input_tokens + tokens.cache_creation_input_tokens + tokens.cache_read_input_tokens,
  cachedInputTokens: tokens.cache_read_input_tokens,
  outputTokens: tokens.output_tokens,
  costUsd: null,
})

const nothingUsed: Usage = { inputTokens: 0, cachedInputTokens: 0, outputTokens: 0, costUsd: 0 }

/** `total_cost_usd` is for the whole conversation, so it is a result's cost only for the first. */
const usageOfResult = (result: MessageOf<'result'>, isFirst: boolean): Usage => {
  if (!result.model_usage_since_last_result) {
    const tokens = result.usage ? usageOfTokens(result.usage) : unknownUsage
    return { ...tokens, costUsd: isFirst ? result.total_cost_usd : null }
  }
  const models = Object.values(result.model_usage_since_last_result).map((model): Usage => ({
    inputTokens: model.inputTokens + model.cacheCreationInputTokens + model.cacheReadInputTokens,
    cachedInputTokens: model.cacheReadInputTokens,
    outputTokens: model.outputTokens,
    costUsd: model.costUSD,
  }))
  return models.reduce(addUsage, nothingUsed)
}

interface UsageCounter {
  readonly addMessage: (id: string, tokens: Tokens) => void
  /** A result's figures replace those of the messages since the result before it. */
  readonly addResult: (result: MessageOf<'result'>) => void
  readonly total: () => Usage
}

/** One of Baton's turns has several results when a message arrives during the last answer. */
export const usageCounter = (isNewConversation: boolean): UsageCounter => {
  const results: Usage[] = []
  const sinceLastResult = new Map<string, Usage>()
  return {
    addMessage: (id, tokens) => void sinceLastResult.set(id, usageOfTokens(tokens)),
    addResult: (result) => {
      const seen = [...sinceLastResult.values()].reduce(addUsage, unknownUsage)
      const stated = usageOfResult(result, isNewConversation && results.length === 0)
      // An interrupted turn's result may leave out model calls that were already made.
      const isIncomplete = (stated.inputTokens ?? 0) < (seen.inputTokens ?? 0)
      results.push(isIncomplete ? { ...seen, costUsd: stated.costUsd || null } : stated)
      sinceLastResult.clear()
    },
    total: () => [...results, ...sinceLastResult.values()].reduce(addUsage, unknownUsage),
  }
}
