import fc from 'fast-check'
import * as E from 'fp-ts/lib/Either.js'
import { test } from 'uvu'
import * as assert from 'uvu/assert'
import { valuesOf } from '@baton/testkit/arbitrary'
import * as shared from '../src/index.js'
import { slugOf, takeBytes, toJsonSchema } from '../src/internal.js'

const { decode, HandoffRecord, HistoryEvent, PhaseEvent, Plan, StreamEvent, Task } = shared
const seeded = { seed: 20240607, numRuns: 100 }

const text = fc.string({ unit: 'binary', maxLength: 12 })

for (const [name, codec] of Object.entries({
  Task,
  Plan,
  HandoffRecord,
  HistoryEvent,
  PhaseEvent,
})) {
  test(`a ${name} comes back from JSON unchanged`, () => {
    const roundTrip = (value) => {
      const wire = JSON.parse(JSON.stringify(codec.encode(value)))
      assert.equal(decode(codec, wire), E.right(value))
      assert.ok(E.isRight(decode(codec, { ...wire, fromTheFuture: 1 })))
    }
    fc.assert(fc.property(valuesOf(toJsonSchema(codec)), roundTrip), seeded)
  })
}

test('newer event types, reasons and kinds still decode, but a damaged known kind does not', () => {
  const timestamp = '2030-01-01T00:00:00.000Z'
  assert.ok(E.isRight(decode(HistoryEvent, { seq: 1, timestamp, eventType: 'new', data: {} })))
  assert.ok(E.isRight(decode(PhaseEvent, { id: 1, timestamp, type: 'new', content: '' })))
  assert.ok(E.isRight(decode(shared.Status, { type: 'waiting', reason: 'new' })))
  assert.ok(E.isRight(decode(StreamEvent, { id: 1, taskId: 't', kind: 'new', data: 5 })))
  assert.ok(E.isLeft(decode(StreamEvent, { id: 1, taskId: 't', kind: 'task', data: 5 })))
})

test('an absent value reads as null, and an absent list as empty', () => {
  const plan = {
    summary: 's',
    requirements: [],
    acceptanceCriteria: [],
    steps: [],
    assignedAgent: null,
  }
  assert.equal(decode(Plan, { summary: 's' }), E.right(plan))
})

test('an error names the field, what it must be and what it was', () => {
  const errorOf = (value) => decode(Plan, value, 'the plan').left
  assert.is(errorOf({ summary: 's', steps: ['a', 5] }), 'steps[1] must be text, not 5')
  assert.is(errorOf({}), 'summary is missing: it must be text that is not empty')
  assert.is(errorOf([]), 'the plan must be an object, not an empty list')
})

test('a text cut to a number of bytes is whole characters from its start', () => {
  const holds = (whole, bytes) => {
    const start = takeBytes(whole, bytes)
    const next = [...whole.slice(start.length)][0]
    assert.ok(whole.startsWith(start) && start.isWellFormed() && Buffer.byteLength(start) <= bytes)
    assert.ok(next === undefined || Buffer.byteLength(start + next) > bytes)
  }
  fc.assert(fc.property(text, fc.nat(40), holds), seeded)
})

test('a slug is safe as a file or branch name, and ends at a word', () => {
  fc.assert(
    fc.property(fc.string({ maxLength: 200, size: 'max' }), (it) =>
      /^([a-z0-9]+(-[a-z0-9]+)*)?$/.test(slugOf(it)),
    ),
    seeded,
  )
  assert.is(
    slugOf('../Crème brûlée: fix the recipe importer for good'),
    'creme-brulee-fix-the-recipe-importer-for',
  )
})

test.run()
