// The demo's second repository, whose check passes. Two tasks for it each pass alone, and fail
// together. In a third, one handoff of several breaks the check.

export const shopTasks = {
  rename: 'Rename formatPrice to formatCents\n\nIt takes cents, and its name should say so.',
  receipt: 'Add a receipt\n\nOne line for each item, with its price.',
  discount: 'Add discounts\n\nA percentage off a price, with a word about it in the README.',
}

const testOf = (
  file: string,
  name: string,
  check: string,
): string => `import assert from 'node:assert/strict'
import { test } from 'node:test'
import { ${name} } from './${file}.js'

test('${name}', () => {
  ${check}
})
`

export const shopFiles: Readonly<Record<string, string>> = {
  'package.json': `${JSON.stringify({ name: 'shop', private: true, type: 'module' }, null, 2)}\n`,
  'price.js': "export const formatPrice = (cents) => '$' + (cents / 100).toFixed(2)\n",
  'price.test.js': testOf('price', 'formatPrice', "assert.equal(formatPrice(250), '$2.50')"),
}

export const receiptFiles: Readonly<Record<string, string>> = {
  'receipt.js': `import { formatPrice } from './price.js'

export const receipt = (items) =>
  items.map(({ name, cents }) => name + ' ' + formatPrice(cents)).join('\\n')
`,
  'receipt.test.js': testOf(
    'receipt',
    'receipt',
    "assert.equal(receipt([{ name: 'Tea', cents: 250 }]), 'Tea $2.50')",
  ),
}

type Edit = readonly [file: string, change: (text: string) => string]

/** What the shopkeeper asks of the apprentice for the discounts, and what the apprentice then does. */
export const discountJobs: ReadonlyMap<string, Edit> = new Map<string, Edit>([
  [
    'Write discount.js: a function that takes a percentage off some cents.',
    [
      'discount.js',
      () => 'export const discount = (cents, percent) => Math.round(cents * (1 - percent / 100))\n',
    ],
  ],
  [
    'Discounted prices look noisy. Make them shorter.',
    ['price.js', (text) => text.replace('toFixed(2)', 'toFixed(1)')],
  ],
  [
    'Describe discounts in the README.',
    ['README.md', () => '# Shop\n\n`discount(cents, percent)` gives the lower price.\n'],
  ],
])
