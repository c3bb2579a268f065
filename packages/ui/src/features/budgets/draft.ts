import type { Budget } from '@baton/shared'
import { noBudget } from '@baton/shared/internal'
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

export const toBudgetDraft = (budget: Budget): BudgetDraft => ({
  maxHandoffs: String(budget.maxHandoffs ?? ''),
  maxTokens: String(budget.maxTokens ?? ''),
  maxCostUsd: String(budget.maxCostUsd ?? ''),
  maxMinutes: String(budget.maxMinutes ?? ''),
})

export const blankBudget = toBudgetDraft(noBudget)

/** A comma before exactly three digits separates thousands. Any other is a decimal comma. */
export const parseNumber = (text: string): number | null => {
  const digits = text.replace(/[\s_$]|(?<!^0),(?=\d{3}\b)/g, '').replace(',', '.')
  return digits === '' ? null : Number(digits)
}

export const parseBudget = (draft: BudgetDraft): E.Either<string, Budget> => {
  const budget = {
    maxHandoffs: parseNumber(draft.maxHandoffs),
    maxTokens: parseNumber(draft.maxTokens),
    maxCostUsd: parseNumber(draft.maxCostUsd),
    maxMinutes: parseNumber(draft.maxMinutes),
  }
  const wrong = budgetKeys.find((key) => !Number.isFinite(budget[key] ?? 0))
  return wrong
    ? E.left(`${budgetLabels[wrong]} must be a number, not "${draft[wrong]}".`)
    : E.right(budget)
}

/** Null for a budget with every field blank, which tells the server to keep the task's own. */
export const nullIfBlank = (budget: Budget): Budget | null =>
  budgetKeys.some((key) => budget[key] !== null) ? budget : null
