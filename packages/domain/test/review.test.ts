import {
  agent,
  begin,
  cancel,
  commit,
  createWorktree,
  end,
  endExecutor,
  exportAndImport,
  failure,
  finish,
  forkAt,
  fromTurn,
  message,
  report,
  resume,
  rewrite,
  send,
  start,
  startWorkflow,
  steps,
  story,
} from '@baton/testkit/story'
import * as E from 'fp-ts/lib/Either.js'
import { test } from 'uvu'
import * as assert from 'uvu/assert'
import { endWithoutResult } from '../src/handoffs/rules.js'
import { operationCancelled, workIsFinished } from '../src/review/rules.js'

const branches = { into: null, from: null, anyway: false }
const request = (operation) => send({ type: 'RequestOperation', operation, request: null })
const fromOperation = (command) => (world) =>
  send({ operationSeq: world.state.operation?.seq, ...command })(world)

const completed = steps(createWorktree, start('lead'), finish())
const merge = request({ type: 'merge', message: 'M', ...branches })
const push = request({ type: 'push', message: 'M', remote: null, pullRequest: true, ...branches })
const mergePrepared = {
  type: 'MergePrepared',
  branch: 'main',
  parent: commit(0),
  commit: commit(2),
  snapshot: commit(1),
}
const prepareMerge = fromOperation({ type: 'PrepareOperation', prepared: mergePrepared })
const preparePush = fromOperation({
  type: 'PrepareOperation',
  prepared: { type: 'PushPrepared', remote: 'origin', branch: 'baton/t', commit: commit(3) },
})
const endOperation = (refusal = null) => fromOperation({ type: 'EndOperation', refusal })
const endPush = (pullRequest, refusal = null) =>
  fromOperation({ type: 'EndPush', pullRequest, refusal })
const retryMerge = fromOperation({ type: 'RetryMerge', error: 'Overtaken' })
const resolve = steps(
  request({ type: 'resolve', agentName: 'fixer', ...branches }),
  fromOperation({
    type: 'StartResolving',
    agent: agent('fixer'),
    branch: 'main',
    fact: {
      type: 'BaseBroughtIn',
      commit: commit(4),
      snapshot: commit(5),
      conflicts: ['a.txt'],
      inProgress: true,
    },
  }),
)

const due = ({ effects }) => effects.map(({ type }) => type)
const answerToRequest = ({ entries }) =>
  entries.findLast(({ fact }) => fact.type === 'OperationEnded').fact.refusal
const inTheWay = { kind: 'conflict', detail: 'A file is in the way.' }

test('a merge is one effect from its request to its end, and shows as merged only then', () => {
  const requested = story(completed, merge)
  assert.equal(
    [requested.task.operation, requested.task.busy, due(requested)],
    ['merge', true, ['RunOperation']],
  )
  const prepared = story(completed, merge, prepareMerge)
  assert.equal([prepared.effects[0].id, prepared.task.merged], [requested.effects[0].id, null])
  const ended = story(completed, merge, prepareMerge, endOperation())
  assert.equal(
    [ended.status, ended.task.operation, ended.task.busy, ended.effects],
    ['completed', null, false, []],
  )
  assert.equal(
    [ended.task.merged.commit, ended.told('merged', 'branch'), answerToRequest(ended)],
    [commit(2), ['main'], null],
  )
})

test('an operation is refused while an agent works or is stopping, or another operation runs', () => {
  assert.match(story(start('lead'), merge).refusal.detail, 'Cannot merge a task that is active')
  assert.match(story(start('lead'), begin, cancel, push).refusal.detail, 'still busy')
  assert.match(story(completed, merge, push).refusal.detail, 'still busy')
  assert.match(
    story(completed, merge, request({ type: 'free' })).refusal.detail,
    'git is still at work',
  )
})

test('a result from an earlier operation is refused', () => {
  const operationSeq = story(completed, merge).state.operation.seq
  const late = send({ type: 'EndOperation', operationSeq, refusal: null })
  const { refusal, task } = story(completed, merge, endOperation(inTheWay), push, late)
  assert.equal([refusal.detail, task.operation], ['That operation is over.', 'push'])
})

test('a merge that fails is in the history only if it had been prepared', () => {
  const early = story(completed, merge, endOperation(inTheWay))
  assert.equal([early.history, answerToRequest(early)], [story(completed).history, inTheWay])
  const late = story(completed, merge, prepareMerge, endOperation(inTheWay))
  assert.equal([late.told('merge_failed', 'text'), late.task.merged], [[inTheWay.detail], null])
})

test('a merge that was overtaken is made again, unless the task has moved on', () => {
  const prepared = steps(completed, merge, prepareMerge)
  assert.is(story(prepared, retryMerge, prepareMerge, endOperation()).state.merges.length, 1)
  assert.is(story(prepared, message('More'), retryMerge).refusal.reason, 'checkout')
})

test('an operation that is cancelled before it is prepared must stop, and can prepare nothing', () => {
  for (const [operation, prepare] of [
    [merge, prepareMerge],
    [push, preparePush],
  ]) {
    const { effects, refusal, state } = story(completed, operation, cancel, prepare)
    assert.equal(
      [effects[0].mustStop, refusal.reason, state.operation.prepared],
      [true, 'cancelled', null],
    )
  }
})

test('a merge that is cancelled after it is prepared must stop, and the record says whether it landed', () => {
  const cancelled = steps(completed, merge, prepareMerge, cancel)
  assert.is(story(cancelled).effects[0].mustStop, true)
  assert.is(story(cancelled, endOperation()).task.merged.commit, commit(2))
  assert.is(story(cancelled, endOperation(operationCancelled)).task.merged, null)
})

test("cancelling a finished task's merge keeps its status, and a later merge works", () => {
  for (const [ending, status] of [
    [finish(), 'completed'],
    [failure, 'failed'],
  ]) {
    const cancelled = steps(start('lead'), ending, merge, cancel, endOperation(operationCancelled))
    assert.equal(story(cancelled).told('status_changed', 'to'), ['active', status])
    assert.is(story(cancelled, cancel).refusal.kind, 'conflict')
    assert.ok(story(cancelled, merge, prepareMerge, endOperation()).task.merged)
  }
})

test('no turn or workflow begins while an operation is reading the worktree', () => {
  const written = steps(completed, merge, message('More'))
  assert.equal(due(story(written)), ['RunOperation'])
  assert.equal(due(story(written, prepareMerge)), ['RunTurn', 'RunOperation'])
  assert.equal(due(story(written, endOperation(inTheWay))), ['RunTurn'])
  const stoppedRun = steps(startWorkflow(), cancel, endExecutor('stopped'))
  assert.equal(due(story(stoppedRun, merge, resume())), ['RunOperation'])
})

test('a push is on record even when its pull request is refused, and keeps an earlier one', () => {
  const pushed = (...end) => steps(push, preparePush, endPush(...end))
  const refused = story(completed, pushed(null, inTheWay))
  assert.equal(refused.task.pushed, { remote: 'origin', commit: commit(3), pullRequest: null })
  assert.equal([answerToRequest(refused), refused.task.busy], [inTheWay, false])
  assert.is(story(completed, pushed('pull/7'), pushed(null)).task.pushed.pullRequest, 'pull/7')
  assert.is(story(completed, push, endPush(null)).refusal.kind, 'conflict')
})

test('resolving leaves the base where it is and starts an agent, whose work is unfinished if it fails', () => {
  const { task, chain } = story(completed, resolve)
  assert.equal(
    [task.operation, task.base.commit, chain[1].agentName],
    [null, story(completed).task.base.commit, 'fixer'],
  )
  assert.match(chain[1].input, '- a.txt')
  assert.equal(workIsFinished(story(completed, resolve, failure).state).left.files, ['a.txt'])
  assert.ok(E.isRight(workIsFinished(story(completed, resolve, finish()).state)))
})

test('conflicts count as completed only once the task is, and format 1 moved the base with them', () => {
  const isCompleted = (...end) => story(completed, resolve, ...end).state.conflicts.completed
  assert.equal([isCompleted(report('blocked'), end()), isCompleted(finish())], [false, true])
  const inFormatOne = rewrite((entries) =>
    entries.map(({ fact: { inProgress: _, ...fact }, ...entry }) => ({ ...entry, fact })),
  )
  const { base, startCommit } = story(completed, resolve, inFormatOne).state
  assert.equal([base.commit, startCommit], [commit(4), story(completed).task.base.commit])
})

test('a task is unmerged after a turn that changed files, until it is merged or git says otherwise', () => {
  const changed = { count: 1, additions: 1, deletions: 0, files: [] }
  const edits = steps(
    message('More'),
    report(),
    fromTurn({ ...endWithoutResult({ type: 'finished', unsaid: null }), type: 'EndTurn', changed }),
  )
  const merged = steps(
    completed,
    edits,
    merge,
    prepareMerge,
    endOperation(),
    push,
    preparePush,
    endPush(null),
  )
  const note =
    (unmerged, factsAgo = 0) =>
    (world) =>
      send({ type: 'NoteStanding', seq: world.state.seq - factsAgo, unmerged, unpushed: false })(
        world,
      )
  const standing = (...all) =>
    ['unmerged', 'unpushed'].filter((it) => story(...all).task[it]).join(' ')
  assert.equal(
    [standing(completed), standing(completed, edits), standing(merged), standing(merged, edits)],
    ['', 'unmerged', '', 'unmerged unpushed'],
  )
  assert.equal(
    [
      standing(merged, note(true)),
      standing(merged, note(true, 1)),
      standing(merged, exportAndImport()),
    ],
    ['unmerged', '', 'unmerged'],
  )
  assert.is(story(merged, note(false)).state.seq, story(merged).state.seq)
})

test('a log of format 1 that ends at a prepared merge is busy, and the merge is finished', () => {
  const stored = (fact) =>
    rewrite((entries) => [...entries, { ...entries.at(-1), seq: entries.length + 1, fact }])
  const cutOff = steps(completed, stored(mergePrepared))
  const { task, state, effects } = story(cutOff)
  assert.equal(
    [task.busy, due({ effects }), state.operation.prepared],
    [true, ['RunOperation'], mergePrepared],
  )
  const endedThen = stored({ type: 'MergeEnded', branch: 'main', commit: commit(2), error: null })
  for (const ending of [endOperation(), endedThen]) {
    const ended = story(cutOff, ending)
    assert.equal([ended.task.busy, ended.told('merged', 'commit')], [false, [commit(2)]])
  }
  assert.is(story(cutOff, retryMerge).refusal.reason, 'checkout')
})

test('a fork and an import carry no operation and no pushed branch', () => {
  const merging = steps(
    completed,
    push,
    preparePush,
    endPush(null),
    merge,
    prepareMerge,
    message('More'),
  )
  const forked = story(merging, forkAt(1))
  assert.equal([forked.task.operation, forked.task.pushed, due(forked)], [null, null, ['RunTurn']])
  const imported = story(merging, exportAndImport())
  assert.equal([imported.task.operation, imported.task.pushed, due(imported)], [null, null, []])
})

test.run()
