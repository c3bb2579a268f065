import * as E from 'fp-ts/lib/Either.js'
import { test } from 'uvu'
import * as assert from 'uvu/assert'
import { progressReader } from '../src/tasks/progress.js'
import { ID } from './support/tasks.js'

const at = (second) => `2000-01-01T00:00:0${second}.000Z`

/** A task's history and phases, served from their cursors as the server does. */
const record = () => {
  const [events, phases] = [[], []]
  return {
    phases,
    add: (second, eventType, data) =>
      events.push({ seq: events.length + 1, timestamp: at(second), eventType, data }),
    all: async (route, { query }) =>
      E.right((route === 'history' ? events : phases).slice(Number(query.cursor))),
  }
}

const lead = { agentName: 'lead', handoffIndex: 0 }
const phase = (phaseIndex, phaseName, second) => ({
  phaseIndex,
  phaseName,
  status: 'running',
  startedAt: at(second),
})

test('handoffs and phases are told once each, in the order in which they happened', async () => {
  const [task, read] = [record(), progressReader(ID, 0)]
  task.phases.push(phase(0, 'Build', 1))
  task.add(2, 'agent_handoff_started', lead)
  assert.equal(await read(task), ['[Build] Started.', '→ lead (index 0) started'])
  assert.equal(await read(task), [])

  task.add(3, 'agent_handoff_completed', { ...lead, outcome: 'finished' })
  Object.assign(task.phases[0], { status: 'completed', completedAt: at(4) })
  assert.equal(await read(task), ['← lead (index 0) finished', '[Build] Completed.'])
})

test('a phase that ends after a later one is still told, with its message or its error', async () => {
  const [task, read] = [record(), progressReader(ID, 0)]
  const ended = { status: 'completed', completedAt: at(3), message: '[Lint] Clean.' }
  task.phases.push(phase(0, 'Test', 1), { ...phase(1, 'Lint', 2), ...ended })
  assert.equal(await read(task), ['[Test] Started.', '[Lint] Started.', '[Lint] Clean.'])

  Object.assign(task.phases[0], { status: 'failed', completedAt: at(4), error: 'Two fail.' })
  assert.equal(await read(task), ['[Test] Failed: Two fail.'])
})

test('a resumed task does not repeat what happened before', async () => {
  const task = record()
  task.phases.push({ ...phase(0, 'Build', 1), status: 'completed', completedAt: at(2) })
  task.add(1, 'agent_handoff_started', lead)
  task.add(3, 'setup_started', { text: 'npm ci' })
  assert.equal(await progressReader(ID, 1)(task), ['Setting up: npm ci'])
})

test('a wait for a worker or a limit is told, and other changes of status are not', async () => {
  const task = record()
  task.add(1, 'status_changed', { reason: 'no_worker', detail: 'No worker has codex.' })
  task.add(2, 'status_changed', { reason: 'quota', detail: 'Until noon.' })
  task.add(3, 'status_changed', { reason: 'budget', detail: 'Spent.' })
  assert.equal(await progressReader(ID, 0)(task), [
    'No worker has codex.',
    'Paused by a limit: Until noon.',
  ])
})

test('what a failed request missed is told by the next one', async () => {
  const [task, read] = [record(), progressReader(ID, 0)]
  task.add(1, 'agent_handoff_started', lead)
  assert.equal(await read({ all: async () => E.left({ status: 0 }) }), [])
  assert.equal(await read(task), ['→ lead (index 0) started'])
})

test.run()
