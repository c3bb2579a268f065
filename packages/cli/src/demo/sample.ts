// The demo's repository: a function that loses cents, and a test that shows it.

export const sampleTask =
  'splitBill loses cents\n\n$10.00 between three people comes to $9.99. Make the failing test pass.'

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

const page = `<!doctype html>
<meta charset="utf-8" />
<title>Split the bill</title>
<body style="font: 16px system-ui; margin: 2rem">
  <h1>Split the bill</h1>
  <label>$10.00 between <input type="number" value="3" min="1" max="20" /> people</label>
  <p></p>
  <script type="module">
    import { splitBill } from './split.js'
    const [input, result] = document.querySelectorAll('input, p')
    const dollars = (cents) => '$' + (cents / 100).toFixed(2)
    input.oninput = () => {
      const shares = splitBill(1000, Number(input.value) || 1)
      result.textContent = shares.map(dollars).join(' + ') + ' = ' + dollars(shares.reduce((a, b) => a + b))
    }
    input.oninput()
  </script>
</body>
`

const server = `import { readFileSync } from 'node:fs'
import { createServer } from 'node:http'

createServer(({ url }, response) => {
  const isScript = url === '/split.js'
  response.setHeader('content-type', isScript ? 'text/javascript' : 'text/html')
  response.end(readFileSync(isScript ? 'split.js' : 'index.html'))
}).listen(process.env.PORT, '127.0.0.1', () => console.log('Serving the bill.'))
`

export const sampleFiles: Readonly<Record<string, string>> = {
  'package.json': `${JSON.stringify(manifest, null, 2)}\n`,
  'index.html': page,
  'serve.js': server,
  'split.js': broken,
  'split.test.js': test,
}
