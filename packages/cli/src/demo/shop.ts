// The demo's second repository, whose check passes. Two tasks for it each pass alone, and fail together.

export const shopTasks = {
  rename: 'Rename formatPrice to formatCents\n\nIt takes cents, and its name should say so.',
  receipt: 'Add a receipt\n\nOne line for each item, with its price.',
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
