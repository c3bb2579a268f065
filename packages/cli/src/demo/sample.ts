// The demo's repository: a function that loses cents, and a test that shows it.

export const sampleTask =
  'splitBill loses cents: $10.00 between three people comes to $9.99. Make the failing test pass.'

const header = '/** Splits a bill, in cents, between people. */'

const broken = `${header}
export const splitBill = (cents, people) => {
  const share = Math.floor(cents / people)
  return Array.from({ length: people }, () => share)
}
`

export const fixedSource = (payers: 'first' | 'last'): string => `${header}
export const splitBill = (cents, people) => {
  const share = Math.floor(cents / people)
  const leftover = cents % people
  // The ${payers} people each pay one of the leftover cents.
  const paysMore = (person) => ${payers === 'first' ? 'person < leftover' : 'person >= people - leftover'}
  return Array.from({ length: people }, (_, person) => share + (paysMore(person) ? 1 : 0))
}
`

const test = `import assert from 'node:assert/strict'
import { test } from 'node:test'
import { splitBill } from './split.js'

test('an even bill splits evenly', () => {
  assert.deepEqual(splitBill(900, 3), [300, 300, 300])
})

test('the shares add up to the bill', () => {
  assert.equal(splitBill(1000, 3).reduce((sum, share) => sum + share), 1000)
})
`

export const extraTest = `
test('one cent is paid once', () => {
  assert.equal(splitBill(1, 2).reduce((sum, share) => sum + share), 1)
})
`

const manifest = {
  name: 'split-bill',
  private: true,
  type: 'module',
  scripts: { test: 'node --test' },
}

export const sampleFiles: Readonly<Record<string, string>> = {
  'package.json': `${JSON.stringify(manifest, null, 2)}\n`,
  'split.js': broken,
  'split.test.js': test,
}
