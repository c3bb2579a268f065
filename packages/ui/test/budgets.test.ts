import * as E from 'fp-ts/lib/Either.js'
import { test } from 'uvu'
import * as assert from 'uvu/assert'
import { blankBudget, parseBudget } from '../src/features/budgets/budget-fields.js'

test('a budget reads as people type it', () => {
  const typed = { maxHandoffs: '', maxTokens: '1,500,000', maxCostUsd: '$2,50', maxMinutes: ' 0.5' }
  assert.equal(
    parseBudget(typed),
    E.right({ maxHandoffs: null, maxTokens: 1_500_000, maxCostUsd: 2.5, maxMinutes: 0.5 }),
  )
})

test('a comma after a lone zero is a decimal comma', () => {
  assert.is(parseBudget({ ...blankBudget, maxCostUsd: '0,125' }).right.maxCostUsd, 0.125)
})

test('a field that is no number is refused by its label', () => {
  assert.equal(
    parseBudget({ ...blankBudget, maxTokens: 'lots' }),
    E.left('Tokens must be a number such as 20 or 300,000, not "lots".'),
  )
})

test('a point separates thousands in a count, and is refused where it could mean either', () => {
  const read = (field, text) => parseBudget({ ...blankBudget, [field]: text }).right?.[field]
  assert.equal(
    ['300.000', '1.500.000', "300'000", '300 000', '2.5'].map((text) => read('maxTokens', text)),
    [300_000, 1_500_000, 300_000, 300_000, undefined],
  )
  assert.equal(
    ['1.500', '1.50', '0.125'].map((text) => read('maxCostUsd', text)),
    [undefined, 1.5, 0.125],
  )
})

test.run()
