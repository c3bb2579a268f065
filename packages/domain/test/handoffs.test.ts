import { unknownUsage } from '@baton/shared/internal'
import {
  after,
  agent,
  answer,
  ask,
  begin,
  BEGINNING,
  cancel,
  crash,
  decides,
  end,
  failure,
  finish,
  fromTurn,
  handOff,
  keepsSession,
  limit,
  message,
  plan,
  report,
  resume,
  send,
  start,
  steps,
  stopped,
  story,
  submitPlan,
  wants,
} from '@baton/testkit/story'
import { test } from 'uvu'
import * as assert from 'uvu/assert'
import { inboxOf } from '../src/handoffs/queries.js'

const reasons = (record) => record.followUps.map(({ reason }) => reason)
const waitMs = ({ task, nowMs }) => Date.parse(task.status.until) - nowMs

test('a caller that finishes after its callee keeps its own handoffIndex', () => {
  const { told } = story(start('lead'), handOff('coder'), end(), finish('four'), finish('seventy'))
  assert.equal(told('agent_handoff_started', 'handoffIndex'), ['0', '1'])
  assert.equal(told('agent_handoff_completed', 'handoffIndex'), ['1', '0'])
  assert.equal(told('agent_handoff_completed', 'outputLength'), ['4', '7'])
  assert.equal(told('status_changed', 'to'), ['active', 'completed'])
})

test('several calls run in order and return together, even to one agent twice', () => {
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

test('what a handoff had not heard when it was cut short goes to the one that carries on', () => {
  const calls = steps(start('lead'), keepsSession, handOff('a'), handOff('b'), handOff('c'), end())
  const { input } = story(calls, finish('result of a'), cancel, resume()).chain[3]
  assert.match(input, /result of a[^]*b cancelled[^]*did not run, to: c/)
  const retry = story(
    start('lead'),
    keepsSession,
    end(),
    message('FIRST'),
    failure,
    message('again'),
  )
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

const inbox = ({ state }, afterSeq = 0, attempt = 1) =>
  inboxOf(state, { handoffIndex: 0, attempt }, afterSeq)

test("a turn's inbox holds its decisions in order, from any place on", () => {
  const world = story(
    start('lead'),
    wants('a', 'p'),
    wants('b', 'q'),
    decides('deny', 'q', 'No'),
    decides('once', 'p'),
  )
  const [first, second] = inbox(world)
  assert.equal(first, {
    type: 'permission_decided',
    seq: first.seq,
    permissionId: 'q',
    decision: 'deny',
    reason: 'No',
    byUser: true,
  })
  assert.equal([second.permissionId, second.decision], ['p', 'once'])
  assert.equal([inbox(world, first.seq), inbox(world, second.seq)], [[second], []])
  assert.is(inbox(story(start('lead', { unattended: true }), wants('a')))[0].byUser, false)
})

test('a turn that must stop or is over finds only a stop in its inbox, and the next finds nothing', () => {
  const decided = steps(start('lead'), wants('a'), decides('once'))
  for (const step of [
    cancel,
    send({ type: 'RestartTurn', handoffIndex: null }),
    end(),
    steps(crash, begin),
  ]) {
    const world = story(decided, step)
    assert.equal(inbox(world), [{ type: 'stop', seq: world.state.seq }])
  }
  assert.equal(inbox(story(decided, crash, begin), 0, 2), [])
})

test('a reply continues the conversation: in the program if it can, else from the record', () => {
  const kept = story(start('lead'), keepsSession, end('Hello'), message('More'))
  assert.equal([kept.chain[1].input, kept.state.openHandoffs[0].session], ['More', 's1'])
  assert.match(
    story(start('lead'), end('Hello'), message('More')).chain[1].input,
    /The task[^]*Hello[^]*More$/,
  )
  const lost = story(
    start('lead'),
    keepsSession,
    end('Hello'),
    message('More'),
    end('', { type: 'forgot' }),
  )
  assert.equal([reasons(lost.chain[1]), lost.state.openHandoffs[0].session], [['rebuilt'], null])
  assert.match(lost.chain[1].followUps[0].input, /The task[^]*Hello[^]*More/)
})

test.run()
