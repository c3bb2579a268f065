import type { Budget } from '@baton/shared'
import { limits, noBudget } from '@baton/shared/internal'
import * as E from 'fp-ts/lib/Either.js'
import { mapWithIndex } from 'fp-ts/lib/ReadonlyRecord.js'
import { html } from 'lit'
import { textInput } from '../../controls/index.js'
import type { View } from '../../core/index.js'

const budgetLabels = {
  maxHandoffs: 'Handoffs',
  maxTokens: 'Tokens',
  maxCostUsd: 'Cost in USD',
  maxMinutes: 'Minutes',
} as const satisfies Record<keyof Budget, string>

export type BudgetDraft = Readonly<Record<keyof Budget, string>>

/** Makes a record with one value for each of a budget's limits. */
const forEachLimit = <A>(valueOf: (key: keyof Budget) => A): Record<keyof Budget, A> =>
  mapWithIndex(valueOf)(budgetLabels)

const budgetKeys = Object.values(forEachLimit((key) => key))

export const toBudgetDraft = (budget: Budget): BudgetDraft =>
  forEachLimit((key) => String(budget[key] ?? ''))

export const blankBudget = toBudgetDraft(noBudget)

/** A comma before exactly three digits separates thousands. Any other is a decimal comma. */
export const parseNumber = (text: string): number | null => {
  const digits = text.replace(/[\s_$]|(?<!^0),(?=\d{3}\b)/g, '').replace(',', '.')
  return digits === '' ? null : Number(digits)
}

export const parseBudget = (draft: BudgetDraft): E.Either<string, Budget> => {
  const budget = forEachLimit((key) => parseNumber(draft[key]))
  const wrong = budgetKeys.find((key) => !Number.isFinite(budget[key] ?? 0))
  if (!wrong) return E.right(budget)
  return E.left(`${budgetLabels[wrong]} must be a number, not "${draft[wrong]}".`)
}

/** Null for a budget with every field blank, which tells the server to keep the task's own. */
export const nullIfBlank = (budget: Budget): Budget | null =>
  budgetKeys.some((key) => budget[key] !== null) ? budget : null

/** Each field's placeholder is the limit that applies if the field stays blank. */
export const budgetFields = (
  draft: BudgetDraft,
  current: Budget,
  onChange: (draft: BudgetDraft) => void,
): View =>
  html`<div class="budget pair">
    ${budgetKeys.map((key) =>
      textInput({
        type: 'number',
        label: budgetLabels[key],
        value: draft[key],
        placeholder: String(current[key] ?? (key === 'maxHandoffs' ? limits.handoffs : 'No limit')),
        onInput: (text) => onChange({ ...draft, [key]: text }),
      }),
    )}
  </div>`
