import { Task } from '@baton/shared'
import {
  after,
  answer,
  ask,
  begin,
  cancel,
  crash,
  end,
  handOff,
  message,
  plan,
  report,
  resume,
  send,
  somePlan,
  start,
  story,
  submitPlan,
} from '@baton/testkit/story'
import fc from 'fast-check'
import { test } from 'uvu'
import * as assert from 'uvu/assert'
import { foldTask } from '../src/task-stream/evolve.js'
import { Fact } from '../src/task-stream/facts.js'
import { toSummary } from '../src/task-stream/views.js'

test('a new task is pending, with nothing due and one line of history', () => {
  const { status, effects, history, task } = story()
  assert.equal([status, effects, task.busy], ['pending', [], false])
  assert.equal(
    history.map((it) => it.eventType),
    ['task_created'],
  )
})

test('a log that does not begin by creating a task is no task', () => {
  assert.is(foldTask(story(start('lead')).entries.slice(1)), null)
})

test("the default agent is the plan's, else the one last started, else the developer", () => {
  const assigned = send({ type: 'SetPlan', plan: { ...somePlan, assignedAgent: 'expert' } })
  assert.is(story().task.defaultAgent, 'developer')
  assert.is(story(start('lead'), cancel).task.defaultAgent, 'lead')
  assert.is(story(start('lead'), cancel, assigned).task.defaultAgent, 'expert')
})

test('a summary and the history hold the start of a long text, and the task holds all of it', () => {
  const text = 'x'.repeat(5000)
  const { state, task, told } = story(start('lead'), begin, message(text))
  assert.equal(task.queuedMessages, [text])
  assert.ok(toSummary(state).queuedMessages[0].length <= 501)
  assert.ok(told('message_sent', 'text')[0].length <= 201)
})

test('a report decides the status, and no report waits for the user', () => {
  const statuses = ['complete', 'blocked', 'failed'].map(
    (it) => story(start('lead'), report(it), end()).status,
  )
  assert.equal(statuses, ['completed', 'blocked', 'failed'])
  assert.is(story(start('lead'), end('Hello')).status, 'no_report')
})

const goesTo = {
  pending: 'planning planned active cancelled',
  planning: 'planned awaiting_input waiting failed cancelled',
  awaiting_input: 'planning active waiting failed cancelled',
  planned: 'active planning cancelled',
  active: 'awaiting_input waiting completed failed cancelled',
  waiting: 'planning active awaiting_input failed completed cancelled',
  completed: 'active',
  failed: 'planning planned active',
  cancelled: 'planning planned active',
}

test('in any story the statuses follow the table, handoffs close once, and the log refolds', () => {
  const anyStep = fc.constantFrom(
    ...[
      plan,
      start('lead'),
      answer('a'),
      message('m'),
      resume(),
      cancel,
      send({ type: 'Complete' }),
    ],
    ...[begin, handOff('coder'), ask('?'), submitPlan, report(), report('blocked'), after(61_000)],
    ...[end(), end(), end(), crash, end('', { type: 'failed', error: 'x' })],
    start('lead', { budget: { maxTokens: 5, maxHandoffs: 3 } }),
    end('', undefined, { inputTokens: 5 }),
    end('', { type: 'quota', error: 'x', retryAt: null, fallback: null }),
  )
  const holds = (all) => {
    const { history, entries, state, task, told, effects } = story(...all)
    for (const { data } of history.filter((it) => it.eventType === 'status_changed'))
      assert.ok(goesTo[data.from].split(' ').includes(data.to), `${data.from} to ${data.to}`)
    const closed = task.agentChain.flatMap((it, index) => (it.state === 'closed' ? `${index}` : []))
    assert.equal(told('agent_handoff_completed', 'handoffIndex').sort(), closed.sort())
    if (['active', 'planning'].includes(task.status.type))
      assert.ok(effects.length > 0, 'work is due')
    const stored = entries.map((it) => ({
      ...it,
      fact: Fact.decode(JSON.parse(JSON.stringify(it.fact))).right,
    }))
    assert.equal(foldTask(stored), state)
    assert.ok(Task.is(task))
  }
  fc.assert(fc.property(fc.array(anyStep, { maxLength: 40, size: 'max' }), holds), {
    seed: 7,
    numRuns: 500,
  })
})

test.run()
