import fc from 'fast-check'
import * as E from 'fp-ts/lib/Either.js'
import { test } from 'uvu'
import * as assert from 'uvu/assert'
import * as shared from '../src/index.js'
import { Fact, slugOf, takeBytes, toJsonSchema } from '../src/internal.js'

const { decode, HandoffRecord, HistoryEvent, PhaseEvent, Plan, StreamEvent, Task } = shared
const seeded = { seed: 20240607, numRuns: 100 }

const text = fc.string({ unit: 'binary', maxLength: 12 })

/** Values of a codec, made from its JSON Schema, so that this also holds the schema to the codec. */
const valuesOf = (schema) => {
  if ('const' in schema) return fc.constant(schema.const)
  if (schema.enum) return fc.constantFrom(...schema.enum)
  if (schema.anyOf) return fc.oneof(...schema.anyOf.map(valuesOf))
  if (schema.allOf)
    return fc.tuple(...schema.allOf.map(valuesOf)).map((parts) => Object.assign({}, ...parts))
  if (schema.format === 'date-time')
    return fc.nat().map((seconds) => new Date(seconds * 1000).toISOString())
  if (schema.pattern) return fc.stringMatching(RegExp(schema.pattern))
  if (schema.properties) {
    const fields = Object.entries(schema.properties).map(([key, it]) => [key, valuesOf(it)])
    return fc.record(Object.fromEntries(fields), { noNullPrototype: true })
  }
  if (!schema.type) return text
  const key = fc.constantFrom('agentName', 'é', '', 'a.b')
  return {
    null: () => fc.constant(null),
    boolean: () => fc.boolean(),
    integer: () => fc.integer({ min: schema.minimum }),
    number: () => fc.double({ min: 0.001, max: 1e9, noNaN: true }),
    string: () => (schema.minLength ? text.map((it) => `x${it}`) : text),
    array: () => fc.array(valuesOf(schema.items), { maxLength: 3 }),
    object: () => fc.dictionary(key, text, { noNullPrototype: true }),
  }[schema.type]()
}

for (const [name, codec] of Object.entries({
  Task,
  Plan,
  HandoffRecord,
  HistoryEvent,
  PhaseEvent,
  Fact,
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
