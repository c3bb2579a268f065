import * as t from 'io-ts'
import { nullable, struct } from '../codec/combinators.js'
import { Count, Positive, PositiveCount } from '../codec/scalars.js'

/** `cachedInputTokens` is a part of `inputTokens`. Null means that the program did not report it. */
export const Usage = struct({
  inputTokens: nullable(Count),
  cachedInputTokens: nullable(Count),
  outputTokens: nullable(Count),
  costUsd: nullable(t.number),
})
export type Usage = t.TypeOf<typeof Usage>

export const unknownUsage: Usage = {
  inputTokens: null,
  cachedInputTokens: null,
  outputTokens: null,
  costUsd: null,
}

const add = (a: number | null, b: number | null): number | null =>
  a === null ? b : b === null ? a : a + b

export const addUsage = (a: Usage, b: Usage): Usage => ({
  inputTokens: add(a.inputTokens, b.inputTokens),
  cachedInputTokens: add(a.cachedInputTokens, b.cachedInputTokens),
  outputTokens: add(a.outputTokens, b.outputTokens),
  costUsd: add(a.costUsd, b.costUsd),
})

export const totalTokens = (usage: Usage): number | null =>
  add(usage.inputTokens, usage.outputTokens)

export const budgetFields = {
  maxHandoffs: nullable(PositiveCount),
  maxTokens: nullable(PositiveCount),
  maxCostUsd: nullable(Positive),
  maxMinutes: nullable(Positive),
}

export const Budget = struct(budgetFields)
export type Budget = t.TypeOf<typeof Budget>

export const noBudget: Budget = {
  maxHandoffs: null,
  maxTokens: null,
  maxCostUsd: null,
  maxMinutes: null,
}
