import { Count, list } from '@baton/shared/internal'
import { test } from 'uvu'
import * as assert from 'uvu/assert'
import { findShapeProblem } from '../src/http/json-shape.js'
import { limitOutput } from '../src/ports/output-limit.js'

const storedOf = (contents, limit) => {
  const stored = []
  const output = limitOutput(({ content }) => stored.push(content), limit)
  for (const content of contents) output.emit({ type: 'text', content })
  output.end()
  return stored
}

const byEvents = { first: { bytes: 99, events: 2 }, last: { bytes: 99, events: 2 } }

test('an output past its limit keeps its beginning and its end, and says what was cut', () => {
  const byBytes = { first: { bytes: 4, events: 99 }, last: { bytes: 4, events: 99 } }
  for (const limit of [byEvents, byBytes]) {
    const [a, b, , ...rest] = storedOf(
      'éàbcdef'.split('').map((it) => (it > 'z' ? it : it + it)),
      limit,
    )
    assert.equal(
      [a, b, ...rest],
      ['é', 'à', 'Baton left out 3 lines here, of 6 bytes in all.', 'ee', 'ff'],
    )
  }
})

test('an output within its limit is stored as it is, and a huge last event is kept', () => {
  assert.equal(storedOf(['a', 'b'], byEvents), ['a', 'b'])
  assert.is(storedOf(['a', 'b', 'c', 'x'.repeat(500)], byEvents).at(-1).length, 500)
})

test('JSON that is too deep or too dense is found before it is parsed, and text does not count', () => {
  const problemIn = (text) => findShapeProblem(Buffer.from(text))
  assert.match(problemIn('['.repeat(501)), 'deeper than the limit of 500')
  assert.match(problemIn(`[${'{},'.repeat(1_000_000)}{}]`), 'more values than the limit')
  assert.is(problemIn('['.repeat(500)), null)
  assert.is(problemIn(JSON.stringify([`\\"${'[,'.repeat(2_000_000)}`])), null)
})

test('a list reports its first wrong item alone', () => {
  assert.is(list(Count).decode([1, 'a', 'b', 'c']).left.length, 1)
})

test.run()
