import { unknownUsage } from '@baton/shared/internal'
import {
  after,
  agent,
  answer,
  ask,
  begin,
  BEGINNING,
  crash,
  decides,
  end,
  finish,
  fromTurn,
  handOff,
  inHandoff,
  message,
  openParallel,
  resume,
  runAgent,
  send,
  start,
  startWorkflow,
  steps,
  stopped,
  story,
  uses,
  wants,
} from '@baton/testkit/story'
import { test } from 'uvu'
import * as assert from 'uvu/assert'

const used = (usage) => end('', undefined, usage)

const inEach = (step) => steps(...[0, 1, 2].map((index) => inHandoff(index, step)))
const threeAtOnce = (budget) =>
  steps(
    startWorkflow(budget),
    ...['a', 'b', 'c'].map((name) => steps(openParallel(name), runAgent(name, name))),
    inEach(begin),
  )
const mustStop = ({ effects }) =>
  effects.filter(({ type }) => type === 'RunTurn').map((it) => it.mustStop)

/** Asserts that all three wait for the budget, and that one resume which raises it finishes them. */
const assertOneResumeIsEnough = (allStopped, budget) => {
  assert.equal([story(allStopped).status, mustStop(story(allStopped))], ['budget', []])
  const resumed = steps(allStopped, resume({ budget }))
  assert.equal([story(resumed).status, mustStop(story(resumed))], ['active', [false, false, false]])
  assert.equal(
    story(resumed, inEach(finish())).chain.map((it) => [
      it.outcome,
      it.followUps.map(({ reason }) => reason),
    ]),
    Array(3).fill(['finished', ['budget']]),
  )
}

test('agents that hand off for ever stop at 100 handoffs, though they cost nothing', () => {
  const rounds = Array(99).fill(steps(handOff('other'), end(), end()))
  const held = steps(start('lead'), ...rounds, handOff('other'), end())
  assert.equal(
    [story(held).status, story(held).chain.length, story(held).effects],
    ['budget', 100, []],
  )
  assert.match(story(held, resume()).refusal.detail, 'Raise it to go on')
  assert.is(story(held, resume({ budget: { maxHandoffs: 101 } })).chain.length, 101)
})

test('tokens and money stop the next turn, and raising them resumes it', () => {
  for (const [key, usage] of [
    ['maxTokens', { inputTokens: 7, outputTokens: 3 }],
    ['maxCostUsd', { costUsd: 10 }],
  ]) {
    const spent = steps(start('lead', { budget: { [key]: 10 } }), handOff('coder'), used(usage))
    assert.equal([story(spent).status, story(spent).effects], ['budget', []])
    assert.is(
      story(spent, resume({ budget: { [key]: 11 } }), finish(), finish()).status,
      'completed',
    )
  }
})

test('a running turn is stopped at its tokens, and never repeats itself unasked', () => {
  const over = steps(
    start('lead', { budget: { maxTokens: 10 } }),
    fromTurn({ type: 'NoteUsage', usage: { ...unknownUsage, inputTokens: 10 } }),
  )
  assert.is(story(over).effects[0].mustStop, true)
  for (const inputTokens of [10, 0]) {
    const held = steps(over, end('', { type: 'stopped' }, { inputTokens }))
    assert.equal([story(held).status, story(held).effects], ['budget', []])
    assert.equal(
      story(held, resume({ budget: { maxTokens: 99 } })).chain[0].followUps.map((it) => it.reason),
      ['budget'],
    )
  }
})

test('minutes count while a program works, and not while the user is asked or the server is down', () => {
  const timed = start('lead', { budget: { maxMinutes: 1 } })
  const hour = after(3_600_000)
  const worked = steps(
    timed,
    begin,
    after(20_000),
    wants('x'),
    hour,
    decides('once'),
    after(20_000),
    ask('?'),
    end(),
    hour,
    answer('!'),
    begin,
  )
  assert.is(story(worked, after(19_999)).effects[0].mustStop, false)
  assert.is(story(worked, after(20_000), end('', { type: 'stopped' })).status, 'budget')
  assert.is(
    story(timed, begin, (world) => ({ ...world, nowMs: world.nowMs + 3_600_000 }), crash).status,
    'active',
  )
})

test("usage sums to the task's, and an unknown cost stays unknown", () => {
  const { task, chain } = story(
    start('lead'),
    handOff('coder'),
    used({ inputTokens: 1, costUsd: 0.5 }),
    used({ inputTokens: 10 }),
    used({ inputTokens: 100, costUsd: 0.25 }),
  )
  assert.equal(
    chain.map(({ usage }) => [usage.inputTokens, usage.costUsd]),
    [
      [101, 0.75],
      [10, null],
    ],
  )
  assert.equal(
    [task.usage.inputTokens, task.usage.costUsd, task.usage.outputTokens, task.costIncomplete],
    [111, 0.75, null, true],
  )
})

test('a request changes only the limits that it names', () => {
  const { task } = story(
    start('lead', { budget: { maxTokens: 5 } }),
    end(),
    resume({ budget: { maxMinutes: 2 } }),
  )
  assert.equal(task.budget, { maxHandoffs: null, maxTokens: 5, maxCostUsd: null, maxMinutes: 2 })
})

test('turns in parallel worktrees share the minutes, stop together, and go on after one resume', () => {
  const running = threeAtOnce({ maxMinutes: 3 })
  const wakes = story(running).effects.flatMap((it) => it.atMs ?? [])
  assert.equal([...new Set(wakes)], [BEGINNING + 60_000])
  assert.equal(mustStop(story(running, after(59_999))), [false, false, false])
  assert.equal(mustStop(story(running, after(60_000))), [true, true, true])
  assertOneResumeIsEnough(steps(running, after(60_000), inEach(stopped)), { maxMinutes: 6 })
})

test('a parallel turn that has ended, or waits for the user, leaves its minutes to the others', () => {
  for (const step of [finish(), wants('ls')]) {
    const twoLeft = steps(threeAtOnce({ maxMinutes: 3 }), after(20_000), inHandoff(0, step))
    assert.equal(mustStop(story(twoLeft, after(59_999))).slice(-2), [false, false])
    assert.equal(mustStop(story(twoLeft, after(60_000))).slice(-2), [true, true])
  }
})

test('turns in parallel worktrees share the tokens, stop together, and go on after one resume', () => {
  const running = steps(threeAtOnce({ maxTokens: 30 }), inEach(uses({ inputTokens: 9 })))
  assert.equal(mustStop(story(running)), [false, false, false])
  const spent = steps(running, inHandoff(1, uses({ inputTokens: 12 })))
  assert.equal(mustStop(story(spent)), [true, true, true])
  const endsWith = (inputTokens) => end('', { type: 'stopped' }, { inputTokens })
  assertOneResumeIsEnough(steps(spent, inEach(endsWith(10))), { maxTokens: 99 })
})

test('one resume is enough also when the stopped programs report less than they had used', () => {
  const spent = steps(threeAtOnce({ maxTokens: 30 }), inEach(uses({ inputTokens: 10 })))
  assertOneResumeIsEnough(steps(spent, inEach(stopped)), { maxTokens: 99 })
})

test('a plan and a message take a budget, and a message that raises it goes on', () => {
  const planned = story(send({ type: 'Plan', agent: agent('planner'), budget: { maxTokens: 5 } }))
  assert.is(planned.task.budget.maxTokens, 5)
  const held = steps(
    message('Go', 'lead', { budget: { maxHandoffs: 1 } }),
    end('Done'),
    message('More'),
  )
  assert.is(
    story(held).task.status.detail,
    'The task has reached its budget of 1 handoff. Raise it to go on.',
  )
  assert.is(story(held, message('Now', 'lead', { budget: { maxHandoffs: 2 } })).status, 'active')
})

test.run()
