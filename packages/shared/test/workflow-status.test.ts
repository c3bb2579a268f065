import fc from 'fast-check'
import { test } from 'uvu'
import * as assert from 'uvu/assert'
import { workflowStatus } from '../src/index.js'

const statuses = ['running', 'partial', 'complete', 'error']

/** From, on, to. What is not here changes nothing. */
const table = [
  [['running'], 'entry_stop', 'partial'],
  [['running', 'partial'], 'workflow_complete', 'complete'],
  [['running', 'partial'], 'workflow_error', 'error'],
  [['partial', 'complete', 'error'], 'user_turn', 'running'],
  [statuses, 'new_conversation', 'running'],
]

const signal = fc.constantFrom('other_stop', ...table.map(([, on]) => on))
const seeded = { seed: 4, numRuns: 300 }

test('every step of any run follows the table', () => {
  const holds = (first, signals) =>
    void signals.reduce((status, on) => {
      const row = table.find(([from, it]) => it === on && from.includes(status))
      assert.is(workflowStatus(status, on), row?.[2] ?? status)
      return workflowStatus(status, on)
    }, first)
  fc.assert(fc.property(fc.constantFrom(...statuses), fc.array(signal), holds), seeded)
})

test('nothing that agents do turns an error into anything else', () => {
  const byAgents = fc.array(signal.filter((it) => !['user_turn', 'new_conversation'].includes(it)))
  fc.assert(
    fc.property(byAgents, (signals) => signals.reduce(workflowStatus, 'error') === 'error'),
    seeded,
  )
})

test.run()
