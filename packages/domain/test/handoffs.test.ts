import { Task } from '@baton/shared'
import { unknownUsage } from '@baton/shared/internal'
import {
  after,
  answer,
  ask,
  begin,
  cancel,
  crash,
  end,
  finish,
  fromTurn,
  handOff,
  message,
  plan,
  report,
  resume,
  send,
  start,
  steps,
  story,
  submitPlan,
} from '@baton/testkit/story'
import fc from 'fast-check'
import { test } from 'uvu'
import * as assert from 'uvu/assert'
import { foldTask } from '../src/task-stream/evolve.js'
import { Fact } from '../src/task-stream/facts.js'

const reasons = (record) => record.followUps.map(({ reason }) => reason)

test('a caller that finishes after its callee keeps its own handoffIndex', () => {
  const { told } = story(start('lead'), handOff('coder'), end(), finish('four'), finish('seventy'))
  assert.equal(told('agent_handoff_started', 'handoffIndex'), ['0', '1'])
  assert.equal(told('agent_handoff_completed', 'handoffIndex'), ['1', '0'])
  assert.equal(told('agent_handoff_completed', 'outputLength'), ['4', '7'])
  assert.equal(told('status_changed', 'to'), ['active', 'completed'])
})

test('several calls run in order and return together, even to one agent twice', () => {
  const failure = end('', { type: 'failed', error: 'It broke' })
  const { chain, told } = story(
    start('lead'),
    handOff('coder', 'one'),
    handOff('coder', 'two'),
    end(),
    finish('first result'),
    failure,
  )
  assert.equal(
    chain.map((it) => [it.input, it.parentIndex]),
    [
      ['The task', null],
      ['one', 0],
      ['two', 0],
    ],
  )
  assert.equal(told('agent_handoff_completed', 'handoffIndex'), ['1', '2'])
  assert.equal(reasons(chain[0]), ['handoff_result'])
  assert.match(chain[0].followUps[0].input, /first result[^]*coder failed\n\nCause: It broke/)
})

test('a turn may use one kind of deciding call, and only those of its role', () => {
  assert.match(
    story(start('lead'), handOff('coder'), report()).refusal.detail,
    'already called handoff',
  )
  assert.match(
    story(start('lead'), submitPlan).refusal.detail,
    'only for an agent that was asked to plan',
  )
  assert.match(story(plan, handOff('coder')).refusal.detail, 'Use submit_plan')
})

test('handoffs nest eight deep and no further', () => {
  const nest = Array(8).fill(steps(handOff('deep'), end()))
  assert.is(story(start('lead'), ...nest).chain.length, 9)
  assert.match(story(start('lead'), ...nest, handOff('deep')).refusal.detail, 'at most 8')
})

test('a report decides the status, and no report waits for the user', () => {
  const statuses = ['complete', 'blocked', 'failed'].map(
    (it) => story(start('lead'), report(it), end()).status,
  )
  assert.equal(statuses, ['completed', 'blocked', 'failed'])
  assert.is(story(start('lead'), end('Hello')).status, 'no_report')
})

test('a planner that submits nothing is reminded once, and then the task fails', () => {
  assert.equal(reasons(story(plan, end()).chain[0]), ['reminder'])
  assert.is(story(plan, end(), submitPlan, end()).status, 'planned')
  assert.match(story(plan, end(), end()).task.status.message, 'submitted no plan')
})

test('answers go back to the agent that asked, and a stale id or a wrong count is refused', () => {
  const asked = steps(start('lead'), handOff('coder'), end(), ask('Why?', 'How?'), end())
  assert.is(
    story(asked, send({ type: 'Answer', answers: ['a', 'b'], questionId: 'old' })).refusal.kind,
    'conflict',
  )
  assert.match(story(asked, answer('a')).refusal.detail, 'must hold 2 items')
  const { chain, status } = story(asked, answer('So', 'Thus'))
  assert.is(status, 'active')
  assert.match(chain[1].followUps[0].input, 'Q: Why?\nA: So\n\nQ: How?\nA: Thus')
  assert.match(story(asked, message('Whatever')).chain[1].followUps[0].input, 'A: Whatever')
})

test('a message during a turn is delivered once, and the task does not complete before', () => {
  const { chain, told, task } = story(
    start('lead'),
    begin,
    message('Also this'),
    finish(),
    finish(),
  )
  assert.equal(told('status_changed', 'to'), ['active', 'completed'])
  assert.is(chain[1].input.split('Also this').length, 2)
  assert.equal(task.queuedMessages, [])
  assert.equal(reasons(story(start('lead'), begin, message('And'), end()).chain[0]), ['message'])
})

test('a message outlasts a failure without starting anything, and goes with the resume', () => {
  const failed = steps(
    start('lead'),
    begin,
    message('Keep me'),
    end('', { type: 'failed', error: 'x' }),
  )
  assert.equal([story(failed).status, story(failed).task.queuedMessages], ['failed', ['Keep me']])
  assert.match(story(failed, resume()).chain[1].input, /Keep me$/)
})

test('a reply continues the conversation: in the program if it can, else from the record', () => {
  const session = fromTurn({ type: 'NoteSession', session: 's1' })
  const kept = story(start('lead'), session, end('Hello'), message('More'))
  assert.equal([kept.chain[1].input, kept.state.openHandoffs[0].session], ['More', 's1'])
  assert.match(
    story(start('lead'), end('Hello'), message('More')).chain[1].input,
    /The task[^]*Hello[^]*More$/,
  )
  const lost = story(
    start('lead'),
    session,
    end('Hello'),
    message('More'),
    end('', { type: 'forgot' }),
  )
  assert.equal([reasons(lost.chain[1]), lost.state.openHandoffs[0].session], [['rebuilt'], null])
  assert.match(lost.chain[1].followUps[0].input, /The task[^]*Hello[^]*More/)
})

test('a rebuilt context tells each message once, and never passes the limit of a prompt', () => {
  const chat = (output) =>
    story(start('lead'), ...Array(6).fill(steps(end(output), message('More'))))
  assert.is(chat('Hello').chain[6].input.split('The task').length, 2)
  const { input } = chat('é'.repeat(1_000_000)).chain[6]
  assert.ok(Buffer.byteLength(input) <= 4 * 1024 * 1024)
  assert.match(input, /The task[^]*messages left out[^]*More$/)
})

test('a recorded call stands after a crash, an error exit or the grace, and runs once', () => {
  const called = steps(start('lead'), handOff('coder'))
  assert.is(story(called, after(59_999)).effects[0].mustStop, false)
  assert.is(story(called, after(60_000)).effects[0].mustStop, true)
  for (const ending of [{ type: 'crashed' }, { type: 'failed', error: 'x' }, { type: 'stopped' }]) {
    const { chain } = story(called, end('', ending), finish())
    assert.equal([chain.length, reasons(chain[0])], [2, ['handoff_result']])
  }
})

test('three crashes with no finished turn between them wait for the user', () => {
  const stopped = end('', { type: 'stopped' })
  assert.is(story(start('lead'), crash, stopped, stopped, crash).status, 'active')
  assert.is(
    story(start('lead'), crash, crash, ask('?'), end(), answer('!'), crash).status,
    'active',
  )
  assert.is(story(start('lead'), crash, crash, crash).status, 'interrupted')
  assert.is(story(start('lead'), crash, crash, crash, resume(), crash).status, 'active')
})

test('a result from a stale attempt is refused', () => {
  const late = {
    type: 'EndTurn',
    handoffIndex: 0,
    attempt: 1,
    ending: { type: 'finished' },
    output: 'late',
    usage: unknownUsage,
    snapshot: null,
  }
  const { refusal, chain } = story(start('lead'), crash, begin, send(late))
  assert.equal([refusal.kind, chain[0].output], ['conflict', ''])
})

test('a cancel stops the running turn, and closes callee then caller once it has ended', () => {
  const cancelled = steps(start('lead'), handOff('coder'), end(), begin, cancel)
  assert.equal([story(cancelled).status, story(cancelled).effects[0].mustStop], ['cancelled', true])
  const { told, effects } = story(cancelled, start('next'), end('', { type: 'stopped' }))
  assert.equal(told('agent_handoff_completed', 'outcome'), ['cancelled', 'cancelled'])
  assert.equal(told('agent_handoff_completed', 'handoffIndex'), ['1', '0'])
  assert.equal(
    effects.map((it) => it.handoffIndex),
    [2],
  )
})

test('what a handoff had not heard when it was cut short goes to the one that carries on', () => {
  const session = fromTurn({ type: 'NoteSession', session: 's1' })
  const calls = steps(start('lead'), session, handOff('a'), handOff('b'), handOff('c'), end())
  const { input } = story(calls, finish('result of a'), cancel, resume()).chain[3]
  assert.match(input, /result of a[^]*b cancelled[^]*did not run, to: c/)
  const failure = end('', { type: 'failed', error: 'x' })
  const retry = story(start('lead'), session, end(), message('FIRST'), failure, message('again'))
  assert.match(retry.chain[2].input, /FIRST[^]*again$/)
})

test('asking again and again renews no grace, and an overlong report is refused', () => {
  const asking = story(start('lead'), ask('1'), after(40_000), ask('2'), after(20_000))
  assert.is(asking.effects[0].mustStop, true)
  const long = { status: 'failed', summary: 'x'.repeat(2_000_000), blockedReason: null }
  const { refusal } = story(
    start('lead'),
    fromTurn({ type: 'RecordIntent', intent: { type: 'report', report: long } }),
  )
  assert.match(refusal.detail, 'at most 1024 KiB')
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
