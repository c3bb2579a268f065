import {
  createWorktree,
  message,
  rewrite,
  start,
  story,
  turn,
  ask,
  commit,
} from '@baton/testkit/story'
import { test } from 'uvu'
import * as assert from 'uvu/assert'
import { checkTiming, runsAfter } from '../src/schedules/cron.js'
import { nextRunsOf, scheduleStream } from '../src/schedules/schedule-stream.js'
import { toEntries } from '../src/stream/stream.js'

const { decide, evolve } = scheduleStream
const at = (time) => `2030-01-${time}:00.000Z`
const set = {
  type: 'ScheduleSet',
  id: 's',
  cron: '0 * * * *',
  timezone: 'UTC',
  paused: false,
  task: {},
  start: {},
}

/** Each step is a time and a command. */
const after = (...all) =>
  all.reduce(
    (state, [time, command]) =>
      toEntries(state.seq, decide(state, command, at(time)).right ?? [], at(time)).reduce(
        evolve,
        state,
      ),
    evolve(null, { seq: 1, at: at('01T00:30'), fact: set }),
  )
const fire = (dueAt, taskId, stoppedTaskId = null) => ({
  type: 'Fire',
  dueAt: dueAt && at(dueAt),
  taskId,
  stoppedTaskId,
})
const made = (taskId) => ({ type: 'NoteTask', taskId, problem: null })
const tasksOf = ({ runs }) => runs.map(({ taskId }) => taskId)

test('after downtime it fires once, whoever asks, and is then due at its next time', () => {
  const late = after(
    ['03T10:10', fire('01T01:00', 'a')],
    ['03T10:10', made('a')],
    ['03T10:10', fire('01T01:00', 'b', 'a')],
  )
  assert.equal([tasksOf(late), nextRunsOf(late, 1)], [['a'], [at('03T11:00')]])
})

test('a time at which the last run is still at work is left out', () => {
  const first = [
    ['01T01:00', fire('01T01:00', 'a')],
    ['01T01:00', made('a')],
  ]
  const state = after(
    ...first,
    ['01T01:30', fire(null, 'now')],
    ['01T02:00', fire('01T02:00', 'b')],
    ['01T03:00', fire('01T03:00', 'c', 'a')],
  )
  assert.equal(tasksOf(state), ['c', null, 'a'])
})

test('what a pause missed is not made up for, and a run by hand moves no time', () => {
  const pause = (paused) => ({ type: 'Change', settings: { paused } })
  assert.equal(tasksOf(after(['01T00:40', pause(true)], ['01T01:00', fire('01T01:00', 'a')])), [])
  assert.equal(nextRunsOf(after(['01T00:40', pause(true)], ['02T05:10', pause(false)]), 1), [
    at('02T06:00'),
  ])
  assert.equal(nextRunsOf(after(['01T00:50', fire(null, 'a')]), 1), [at('01T01:00')])
})

test('it keeps to its zone when the clocks change', () => {
  const runs = (cron, from) => runsAfter({ cron, timezone: 'America/New_York' }, from, 2)
  assert.equal(runs('0 7 * * *', '2030-03-09T00:00:00Z'), [
    '2030-03-09T12:00:00.000Z',
    '2030-03-10T11:00:00.000Z',
  ])
  assert.equal(runs('30 1 * * *', '2030-11-03T05:30:01Z')[0], '2030-11-04T06:30:00.000Z')
})

test('a bad expression or zone is refused by name', () => {
  const why = (cron, timezone = 'UTC') =>
    checkTiming({ cron, timezone }, at('01T00:00')).left?.detail
  for (const cron of [
    '* * * * * *',
    '@daily',
    '2031-01-01T00:00:00',
    '61 * * * *',
    '0 0 31 2 *',
    'a b c d e',
  ])
    assert.match(why(cron), `cron "${cron}"`)
  assert.match(why('0 7 * * *', 'Paris'), 'timezone "Paris"')
  assert.is(why('0  7 * * MON-fri', 'europe/paris'), undefined)
})

test('only a scheduled run that changed nothing and asks nothing ends by itself', () => {
  const scheduled = rewrite(([it]) => [
    { ...it, fact: { ...it.fact, partOf: { kind: 'schedule', id: 's' } } },
  ])
  const replies = (output, count, more) =>
    turn(output, { files: commit(1), diffSize: { count, additions: 0, deletions: 0 }, ...more })
  const statusAfter = (...all) => story(scheduled, start('lead'), createWorktree, ...all).status
  assert.is(statusAfter(replies('All is well.', 0)), 'completed')
  assert.is(statusAfter(replies('I changed one.', 1)), 'no_report')
  assert.is(statusAfter(replies('Shall I upgrade it?\n', 0)), 'no_report')
  assert.is(statusAfter(replies('', 0, { during: [ask('Which?')] })), 'awaiting_input')
  assert.is(statusAfter(replies('Fine.', 0), message('Sure?'), replies('Yes.', 0)), 'no_report')
  assert.is(story(start('lead'), createWorktree, replies('All is well.', 0)).status, 'no_report')
})

test.run()
