import { unknownUsage } from '@baton/shared/internal'
import {
  after,
  agent,
  answer,
  ask,
  begin,
  BEGINNING,
  crash,
  end,
  finish,
  fromTurn,
  handOff,
  message,
  plan,
  resume,
  send,
  start,
  steps,
  story,
} from '@baton/testkit/story'
import { test } from 'uvu'
import * as assert from 'uvu/assert'

const limit = (fields = {}) =>
  end('', { type: 'quota', error: 'A limit', retryAt: null, fallback: null, ...fields })
const used = (usage) => end('', undefined, usage)
const wants = (detail, permissionId = 'p') =>
  fromTurn({ type: 'RequestPermission', permissionId, tool: 'Bash', detail })
const decides = (decision) =>
  send({ type: 'DecidePermission', permissionId: 'p', decision, reason: null })
const waitMs = ({ task, nowMs }) => Date.parse(task.status.until) - nowMs

test('a limit pauses until its time, then tries again by itself, each time later', () => {
  const paused = story(start('lead'), limit())
  assert.equal(
    [paused.status, paused.effects.map((it) => it.atMs - BEGINNING)],
    ['quota', [30_000]],
  )
  assert.is(story(start('lead'), limit(), after(29_999)).status, 'quota')
  assert.is(story(start('lead'), limit(), after(30_000)).chain[0].followUps[0].reason, 'quota')
  assert.is(waitMs(story(start('lead'), limit(), after(30_000), limit())), 60_000)
  assert.is(
    waitMs(story(start('lead'), limit({ retryAt: '2030-01-01T05:00:00.000Z' }))),
    5 * 3_600_000,
  )
})

test('a fallback takes over the same job under the same caller, which hears only of it', () => {
  const { chain, status } = story(
    start('lead'),
    handOff('a', 'The job'),
    end(),
    limit({ fallback: agent('b') }),
    finish('From b'),
    finish(),
  )
  assert.equal(
    chain.slice(1).map((it) => [it.agentName, it.parentIndex, it.input, it.outcome]),
    [
      ['a', 0, 'The job', 'cancelled'],
      ['b', 0, 'The job', 'finished'],
    ],
  )
  assert.match(chain[0].followUps[0].input, 'From b')
  assert.not.match(chain[0].followUps[0].input, /A limit|## a /)
  assert.is(status, 'completed')
})

test("two agents that are each other's fallback pause, and the user can name a third", () => {
  const both = steps(
    start('a'),
    ask('Why?'),
    end(),
    answer('So'),
    limit({ fallback: agent('b') }),
    limit({ fallback: agent('a') }),
  )
  assert.equal([story(both).status, story(both).chain.length], ['quota', 2])
  const { chain, status } = story(both, resume({ takeover: agent('c') }))
  assert.equal([status, chain[2].agentName], ['active', 'c'])
  assert.match(chain[2].input, /The task[^]*A: So[^]*take it over/)
})

test('agents that hand off for ever stop at 100 handoffs, though they cost nothing', () => {
  const rounds = Array(99).fill(steps(handOff('other'), end(), end()))
  const stopped = steps(start('lead'), ...rounds, handOff('other'), end())
  assert.equal(
    [story(stopped).status, story(stopped).chain.length, story(stopped).effects],
    ['budget', 100, []],
  )
  assert.match(story(stopped, resume()).refusal.detail, 'Raise maxHandoffs')
  assert.is(story(stopped, resume({ budget: { maxHandoffs: 101 } })).chain.length, 101)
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
    const stopped = steps(over, end('', { type: 'stopped' }, { inputTokens }))
    assert.equal([story(stopped).status, story(stopped).effects], ['budget', []])
    assert.equal(
      story(stopped, resume({ budget: { maxTokens: 99 } })).chain[0].followUps.map(
        (it) => it.reason,
      ),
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

test('a permission is asked unless it was allowed for the task, or the user chose unattended', () => {
  const lead = start('lead')
  assert.is(story(lead, wants('ls'), decides('once'), wants('ls', 'q')).status, 'permission')
  assert.is(story(lead, wants('ls'), decides('task'), wants('ls', 'q')).status, 'active')
  assert.is(story(lead, wants('ls'), decides('task'), wants('ls; rm x', 'q')).status, 'permission')
  assert.equal(
    story(start('lead', { unattended: true }), wants('ls')).told('permission_decided', 'by'),
    ['unattended mode'],
  )
  assert.equal(story(plan, wants('ls')).told('permission_decided', 'decision'), ['deny'])
  assert.is(
    story(start('lead', { unattended: true }), finish(), start('lead'), wants('ls')).status,
    'permission',
  )
})

test('a reason that the program could not be told goes with the next turn', () => {
  const ended = end('', { type: 'finished', unsaid: 'Not on a Friday' })
  assert.match(story(start('lead'), ended).chain[0].followUps[0].input, /Not on a Friday$/)
  assert.match(
    story(start('lead'), ask('?'), ended, answer('!')).chain[0].followUps[0].input,
    'Not on a Friday',
  )
})

test('a restart voids an open prompt and continues the turn', () => {
  const { refusal, status, chain } = story(
    start('lead'),
    wants('ls'),
    message('Hm'),
    crash,
    decides('once'),
  )
  assert.equal(
    [refusal.kind, status, chain[0].followUps[0].reason],
    ['conflict', 'active', 'restart'],
  )
})

test.run()
