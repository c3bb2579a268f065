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
    E.left('Tokens must be a number, not "lots".'),
  )
})

test.run()
