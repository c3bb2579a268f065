import type { Budget } from '@baton/shared'
import * as E from 'fp-ts/lib/Either.js'

export const budgetLabels = {
  maxHandoffs: 'Handoffs',
  maxTokens: 'Tokens',
  maxCostUsd: 'Cost in USD',
  maxMinutes: 'Minutes',
} as const satisfies Record<keyof Budget, string>

export const budgetKeys: readonly (keyof Budget)[] = [
  'maxHandoffs',
  'maxTokens',
  'maxCostUsd',
  'maxMinutes',
]

export type BudgetDraft = Readonly<Record<keyof Budget, string>>

export const blankBudget: BudgetDraft = {
  maxHandoffs: '',
  maxTokens: '',
  maxCostUsd: '',
  maxMinutes: '',
}

/** A comma before exactly three digits separates thousands. Any other is a decimal comma. */
export const numberIn = (text: string): number | null => {
  const digits = text.replace(/[\s_$]|(?<!^0),(?=\d{3}\b)/g, '').replace(',', '.')
  return digits === '' ? null : Number(digits)
}

export const readBudget = (draft: BudgetDraft): E.Either<string, Budget> => {
  const budget = {
    maxHandoffs: numberIn(draft.maxHandoffs),
    maxTokens: numberIn(draft.maxTokens),
    maxCostUsd: numberIn(draft.maxCostUsd),
    maxMinutes: numberIn(draft.maxMinutes),
  }
  const wrong = budgetKeys.find((key) => !Number.isFinite(budget[key] ?? 0))
  return wrong
    ? E.left(`${budgetLabels[wrong]} must be a number, not "${draft[wrong]}".`)
    : E.right(budget)
}
