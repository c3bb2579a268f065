import type { Budget } from '@baton/shared'
import { limits, noBudget, struct } from '@baton/shared/internal'
import * as E from 'fp-ts/lib/Either.js'
import { mapWithIndex } from 'fp-ts/lib/ReadonlyRecord.js'
import * as t from 'io-ts'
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

export const BudgetDraft = struct(forEachLimit(() => t.string))

/** A comma before exactly three digits separates thousands. Any other is a decimal comma. */
export const parseNumber = (text: string): number | null => {
  const digits = text.replace(/[\s_$]|(?<!^0),(?=\d{3}\b)/g, '').replace(',', '.')
  // 1.500 is one and a half to some, and fifteen hundred to others.
  if (/^[1-9]\d{0,2}\.\d{3}$/.test(text.replace(/[\s$]/g, ''))) return NaN
  return digits === '' ? null : Number(digits)
}

/** In a whole number, a point can only separate thousands. */
const parseCount = (text: string): number | null => {
  const isGrouped = /^[1-9]\d{0,2}([.']\d{3})+$/.test(text.trim())
  const number = parseNumber(isGrouped ? text.replace(/[.']/g, '') : text)
  return number === null || Number.isInteger(number) ? number : NaN
}

const isCount = (key: keyof Budget): boolean => key === 'maxHandoffs' || key === 'maxTokens'

export const parseBudget = (draft: BudgetDraft): E.Either<string, Budget> => {
  const budget = forEachLimit((key) => (isCount(key) ? parseCount : parseNumber)(draft[key]))
  const wrong = budgetKeys.find((key) => !Number.isFinite(budget[key] ?? 0))
  if (!wrong) return E.right(budget)
  const example = isCount(wrong) ? '20 or 300,000' : '1.5 or 1500'
  return E.left(
    `${budgetLabels[wrong]} must be a number such as ${example}, not "${draft[wrong]}".`,
  )
}

export const isBlankBudget = (draft: BudgetDraft): boolean =>
  budgetKeys.every((key) => draft[key].trim() === '')

/** Such as "Tokens 300,000, Minutes 5", for the limits that a history event names. */
export const budgetText = (set: Readonly<Record<string, string | undefined>>): string =>
  budgetKeys
    .flatMap((key) =>
      set[key] ? `${budgetLabels[key]} ${Number(set[key]).toLocaleString('en-US')}` : [],
    )
    .join(', ')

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
