import {
  begin,
  cancel,
  commit,
  createWorktree,
  finish,
  fromTurn,
  message,
  openParallel,
  recordWorktree,
  runAgent,
  send,
  start,
  startWorkflow,
  steps,
  story,
} from '@baton/testkit/story'
import { test } from 'uvu'
import * as assert from 'uvu/assert'
import { latestSnapshot } from '../src/worktrees/state.js'

const snapshot = (digit) => fromTurn({ type: 'NoteSnapshot', snapshot: commit(digit) })
const mergeBack = (conflicts) =>
  recordWorktree({ type: 'SideMerged', side: 'left', snapshot: commit(5), conflicts })

test('a worktree is created, and a parallel one opened and merged back, only once', () => {
  const { task } = story(createWorktree)
  assert.equal([task.branch, task.worktree, task.base.branch], ['baton/t', '/w', 'main'])
  assert.is(story(createWorktree, createWorktree).refusal.kind, 'conflict')
  assert.is(story(openParallel('left'), openParallel('left')).refusal.kind, 'conflict')
  assert.is(story(mergeBack([])).refusal.kind, 'conflict')
  assert.is(story(openParallel('left'), mergeBack([]), mergeBack([])).refusal.kind, 'conflict')
})

test('a freed worktree has no path until a turn needs it again', () => {
  const freed = steps(
    createWorktree,
    start('lead'),
    finish(),
    recordWorktree({ type: 'WorktreeFreed', snapshot: commit(2) }),
  )
  assert.equal([story(freed).task.worktree, story(freed).state.snapshot], [null, commit(2)])
  assert.is(story(freed, message('More'), begin).task.worktree, '/w')
})

test("a parallel worktree's snapshots reach the task's own files only when it is merged back", () => {
  const worked = steps(startWorkflow(), openParallel('left'), runAgent('a', 'left'), snapshot(2))
  const { state } = story(worked)
  assert.equal([latestSnapshot(state, null), latestSnapshot(state, 'left')], [commit(1), commit(2)])
  const merged = story(worked, finish(), mergeBack(['a.txt']))
  assert.is(merged.state.snapshot, commit(5))
  assert.equal(merged.told('parallel_work_merged', 'conflicts'), ['a.txt'])
})

test('a snapshot that was taken between turns is dropped if a newer one came first', () => {
  const replace = (previous) =>
    send({
      type: 'ReplaceSnapshot',
      worktree: null,
      previous: commit(previous),
      snapshot: commit(9),
    })
  const taken = steps(start('lead'), snapshot(1), snapshot(2), finish())
  assert.is(story(taken, replace(2)).state.snapshot, commit(9))
  assert.is(story(taken, replace(1)).state.snapshot, commit(2))
})

test('a task shows as setting up until its setup ends or it is cancelled', () => {
  const setup = (stage) => recordWorktree({ type: 'SetupNoted', command: 'npm ci', stage })
  const settingUp = (...all) => story(start('lead'), setup('started'), ...all).task.settingUp
  assert.equal([settingUp(), settingUp(setup('failed')), settingUp(cancel)], [true, false, false])
})

test('each worktree has one turn at a time, and parallel ones have theirs at once', () => {
  const dueTurns = (...all) =>
    story(startWorkflow(), ...all).effects.flatMap((it) => it.handoffIndex ?? [])
  assert.equal(dueTurns(runAgent('a'), runAgent('b')), [0])
  assert.equal(dueTurns(openParallel('left'), runAgent('a'), runAgent('b', 'left')), [0, 1])
})

test.run()
