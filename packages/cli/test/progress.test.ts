import * as E from 'fp-ts/lib/Either.js'
import { test } from 'uvu'
import * as assert from 'uvu/assert'
import { BEGINNING, progressReader } from '../src/tasks/progress.js'
import { transcript } from '../src/tasks/transcript.js'
import { ID } from './support/tasks.js'

const at = (second) => `2000-01-01T00:00:0${second}.000Z`

/** A task's history, phases and activity, served from their cursors as the server does. */
const record = () => {
  const lists = { history: [], phases: [], activity: [] }
  const { history, phases, activity } = lists
  return {
    phases,
    add: (second, eventType, data) =>
      history.push({ seq: history.length + 1, timestamp: at(second), eventType, data }),
    say: (second, content, handoffIndex = 0) =>
      activity.push({
        id: activity.length + 1,
        timestamp: at(second),
        type: 'text',
        content,
        handoffIndex,
      }),
    all: async (route, { query }) => E.right(lists[route].slice(Number(query.cursor))),
    items: () => activity.toReversed().map(E.right),
  }
}

/** Gives a function that gives the lines that are new. */
const linesSince = (since = BEGINNING) => {
  const lines = []
  const read = progressReader(ID, since)
  const { add } = transcript({ write: (text) => lines.push(text.trimEnd()) })
  return async (client) => ((await read(client, false)).forEach(add), lines.splice(0))
}

const lead = { agentName: 'lead', handoffIndex: '0' }
const phase = (phaseIndex, phaseName, second) => ({
  phaseIndex,
  phaseName,
  status: 'running',
  startedAt: at(second),
})

test('handoffs and phases are told once each, in the order in which they happened', async () => {
  const [task, read] = [record(), linesSince()]
  task.phases.push(phase(0, 'Build', 1))
  task.add(2, 'agent_handoff_started', lead)
  assert.equal(await read(task), ['[Build] Started.', '→ lead (index 0) started'])
  assert.equal(await read(task), [])

  task.add(3, 'agent_handoff_completed', { ...lead, outcome: 'finished' })
  Object.assign(task.phases[0], { status: 'completed', completedAt: at(4) })
  assert.equal(await read(task), ['← lead (index 0) finished', '[Build] Completed.'])
})

test('a phase that ends after a later one is still told, with its message or its error', async () => {
  const [task, read] = [record(), linesSince()]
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
  task.say(2, 'Old.')
  task.say(4, 'New.')
  task.add(3, 'setup_started', { text: 'npm ci' })
  assert.equal(await linesSince({ seq: 1, updatedAt: at(2) })(task), [
    'Setting up: npm ci',
    '… index 0 goes on',
    '  New.',
  ])
})

test('a wait for a worker or a limit is told, and other changes of status are not', async () => {
  const task = record()
  task.add(1, 'status_changed', { reason: 'no_worker', detail: 'No worker has codex.' })
  task.add(2, 'status_changed', { reason: 'quota', detail: 'Until noon.' })
  task.add(3, 'status_changed', { reason: 'budget', detail: 'Spent.' })
  assert.equal(await linesSince()(task), ['No worker has codex.', 'Paused by a limit: Until noon.'])
})

test('what a failed request missed is told by the next one', async () => {
  const [task, read] = [record(), linesSince()]
  task.add(1, 'agent_handoff_started', lead)
  assert.equal(await read({ all: async () => E.left({ status: 0 }) }), [])
  assert.equal(await read(task), ['→ lead (index 0) started'])
})

test('words stay inside their handoff, also when several handoffs were recorded at once', async () => {
  const task = record()
  for (const handoffIndex of ['0', '1']) {
    task.add(2, 'agent_handoff_started', { ...lead, handoffIndex })
    task.say(1, `Reply ${handoffIndex}`, Number(handoffIndex))
    task.add(2, 'agent_handoff_completed', { ...lead, handoffIndex, outcome: 'finished' })
  }
  assert.match((await linesSince()(task)).join(), /^→.*, {2}Reply 0,←.*,→.*, {2}Reply 1,←[^,]*$/)
})

test('words that come while the history is read are told before the end of their handoff', async () => {
  const [task, read] = [record(), linesSince()]
  task.add(1, 'agent_handoff_started', lead)
  await read(task)
  const all = (route, request) => {
    if (route === 'history') {
      task.say(2, 'Last words.')
      task.add(3, 'agent_handoff_completed', { ...lead, interrupted: 'true' })
      task.say(5, 'Of a handoff whose start is not read yet.', 1)
    }
    return task.all(route, request)
  }
  assert.equal(await read({ all }), ['  Last words.', '← lead (index 0) interrupted'])
  task.add(4, 'agent_handoff_started', { ...lead, handoffIndex: '1' })
  assert.match((await read(task)).join(), /^→ lead \(index 1\) started, {2}Of a handoff/)
})

test.run()
