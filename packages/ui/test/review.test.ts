import { test } from 'uvu'
import * as assert from 'uvu/assert'
import { isViewed } from '../src/features/review/changes.js'
import { shownFiles } from '../src/features/review/diff.js'
import { isWaitingForGit } from '../src/features/review/merge.js'
import {
  answer,
  completed,
  failed,
  focus,
  goTo,
  pending,
  refuse,
  reload,
  running,
  taskEvent,
  tick,
  viewOf,
  visit,
} from './support/story.js'

const [comments, merge] = [viewOf('task'), viewOf('task')]
const diff = (type, fields) => viewOf('task')('UsedDiff', { msg: { type, ...fields } })
const file = (path, fields) => ({ path, patch: '', folded: false, ...fields })
const changes = (task, files = []) =>
  visit('/tasks/t/changes', answer('getTask', task), answer('diff', { files, tree: 'seen' }))
const comment = (line, text = '') => ({
  comment: { path: 'a.js', line, removed: false, code: 'x', text },
})
const write = (line, text) => [
  comments('ChoseLine', comment(line)),
  comments('TypedComment', comment(line, text)),
]
const textsOf = ({ page }) => page.comments.map(({ text }) => text)
const done = changes(completed)

test("an active task's diff is polled, one request at a time, and a finished one's after a change", () => {
  const polling = changes(running).and(tick(2000))
  assert.equal(polling.routes, ['diff'])
  assert.equal(polling.and(tick(9000)).cmds, [])
  assert.equal(polling.and(answer('diff', { files: [] }), tick(3000)).cmds, [])
  assert.equal(done.and(tick(2000)).cmds, [])
  assert.equal(done.and(taskEvent(completed), tick(2000)).routes, ['diff'])
})

test('a large file loads when it is opened, and again with each new list', () => {
  const files = [file('big', { folded: true })]
  const opened = changes(running, files).and(diff('ChoseLines', { path: 'big', count: 1000 }))
  assert.is(opened.request.query.path, 'big')
  const loaded = opened.and(answer('diff', { files: [file('big', { patch: 'all' })] }))
  assert.is(loaded.page.diff.largeFiles.get('big').value.patch, 'all')
  assert.is(
    loaded.and(tick(2000), answer('diff', { files, tree: 'seen' })).request.query.path,
    'big',
  )
})

test('going to a file turns to its page, opens it and focuses it', () => {
  const files = Array.from({ length: 120 }, (_, at) =>
    file(`f${at}`, { patch: 'x'.repeat(40_000) }),
  )
  const { page, cmds } = changes(completed, files).and(diff('WentToFile', { at: 73 }))
  assert.equal(
    shownFiles(page.diff)
      .filter(({ count }) => count > 0)
      .map(({ at }) => at),
    [50, 73],
  )
  assert.equal(cmds, [focus('file-t-73')])
})

test("the whole task's slow diff is not shown as one handoff's", () => {
  const { page } = visit(
    '/tasks/t/changes',
    answer('getTask', completed),
    goTo('/tasks/t/changes/1'),
    answer('diff', { files: [] }),
  )
  assert.is(page.diff.files.type, 'loading')
})

test('comments are stored as they are typed, and come back from storage', () => {
  const [{ key, text }] = done.and(write(1, 'Why?')).cmds
  assert.equal(textsOf(done.and({ type: 'StorageRead', key, text })), ['Why?'])
  assert.equal(textsOf(done.and({ type: 'StorageRead', key, text: '{broken' })), [])
})

test('a line has one comment, and a blank one goes when another line is chosen', () => {
  const chosen = done.and(
    write(1, 'Why?'),
    comments('ChoseLine', comment(2)),
    comments('ChoseLine', comment(1)),
  )
  assert.equal([textsOf(chosen), chosen.cmds], [['Why?'], [focus('comment-0')]])
})

test('sending clears the comments that went, even after a double click, and a failure none', () => {
  const sending = done.and(write(1, 'Why?'), comments('ClickedSend'))
  assert.match(sending.request.body.text, /## a\.js, line 1\n[^]*Why\?$/)
  const again = sending.and(write(2, 'Later'), comments('ClickedSend'))
  assert.equal(again.cmds, [])
  assert.equal(textsOf(again.and(answer('sendMessage', completed))), ['Later'])
  assert.equal(textsOf(again.and(refuse('sendMessage', 'No'))), ['Why?', 'Later'])
})

test('comments that are delivered while the user is away do not come back', () => {
  const away = done.and(
    write(1, 'Why?'),
    comments('ClickedSend'),
    goTo('/'),
    answer('sendMessage', completed),
  )
  assert.equal(away.cmds, [{ type: 'WriteStorage', key: 'baton.comments.t', text: '' }])
})

const adding = (...lines) => ({
  files: [
    file('a.js', {
      patch: `--- a/a.js\n+++ b/a.js\n@@ -0,0 +1,${lines.length} @@\n+${lines.join('\n+')}\n`,
    }),
  ],
  tree: lines.join(),
})
const changedTo = (nowMs, ...lines) => [tick(nowMs), answer('diff', adding(...lines))]

test('a comment follows its line, is outdated when that is gone, and is sent as such', () => {
  const placeOf = ({ page }) =>
    page.comments.map(({ line, outdated, text }) => [line, outdated, text])
  const moved = changes(running).and(write(1, 'Wh'), changedTo(2000, 'new', 'x', 'y', 'y', 'x'))
  assert.equal(placeOf(moved), [[2, false, 'Wh']])
  const gone = moved.and(changedTo(4000, 'y'))
  assert.equal(placeOf(gone), [[2, true, 'Wh']])
  assert.match(
    gone.and(comments('ClickedSend')).request.body.text,
    'line 2, which has changed since',
  )
})

test('a file stays viewed through a reload, until it changes', () => {
  const [seen] = adding('x').files
  const { page } = reload(changes(completed, [seen]).and(merge('ToggledViewed', { file: seen })))
  assert.equal([isViewed(page, seen), isViewed(page, adding('y').files[0])], [true, false])
})

test('the panel can show what changed since it was left, and nothing is merged from that view', () => {
  const back = done.and(
    goTo('/tasks/t/timeline'),
    goTo('/tasks/t/changes'),
    merge('ToggledOnlyNew'),
  )
  assert.is(back.request.query.since, 'seen')
  const shown = back.and(answer('diff', adding('x'), ({ query }) => query.since))
  assert.equal([shown.page.diff.tree, shown.and(merge('ClickedMerge')).cmds], ['x', []])
})

test('no diff is read while another panel shows', () => {
  assert.equal(changes(running).and(goTo('/tasks/t/timeline'), tick(9000)).routes, [])
})

test('a refused merge keeps its form and its reason, and one that succeeds clears both', () => {
  const merging = done.and(
    merge('TypedMergeField', { field: 'commitMessage', text: ' Fix ' }),
    merge('ClickedMerge'),
  )
  assert.equal(merging.and(merge('ClickedMerge')).cmds, [])
  const refused = merging.and(refuse('mergeTask', 'Unfinished', { reason: 'unfinished' }))
  assert.is(refused.page.refusal.reason, 'unfinished')
  const retrying = refused.and(merge('ToggledAnyway'), merge('ClickedMerge'))
  assert.equal(retrying.request.body, {
    into: null,
    from: null,
    anyway: true,
    expectTree: 'seen',
    message: 'Fix',
  })
  const { page } = retrying.and(answer('mergeTask', completed))
  assert.equal(
    [page.refusal, page.commitMessage, page.anyway, page.action],
    [null, null, false, null],
  )
})

test('nothing is merged before the diff has loaded, or while it is narrowed to one handoff', () => {
  const loading = visit('/tasks/t/changes', answer('getTask', completed))
  const narrowed = visit(
    '/tasks/t/changes/0',
    answer('getTask', completed),
    answer('diff', { files: [], tree: 'seen' }),
  )
  for (const page of [loading, narrowed])
    for (const click of ['ClickedMerge', 'ClickedPush'])
      assert.equal(page.and(merge(click)).cmds, [])
})

test('files that have changed unseen are loaded again, and the next merge is of those', () => {
  const refused = done.and(
    merge('ClickedMerge'),
    refuse('mergeTask', 'Changed', { reason: 'changed' }),
  )
  assert.equal([refused.routes, refused.and(merge('ClickedMerge')).cmds], [['diff', 'getTask'], []])
  const again = refused.and(answer('diff', { files: [], tree: 'newer' }), merge('ClickedMerge'))
  assert.is(again.request.body.expectTree, 'newer')
})

test('a merged task with new work shows what the next merge would change, until the user chooses', () => {
  const merged = { ...completed, seq: 7, merged: { branch: 'main' }, unmerged: true }
  const followedUp = done.and(taskEvent(merged))
  assert.is(followedUp.request.query.unmerged, true)
  const chosen = followedUp.and(
    merge('ChoseUnmerged', { unmerged: false }),
    taskEvent({ ...merged, seq: 8 }),
  )
  assert.is(chosen.page.diff.unmerged, false)
})

test('after a hook has refused, one push can skip the hooks', () => {
  const push = merge('ClickedPush', { pullRequest: false })
  const skipping = done.and(
    push,
    refuse('pushTask', 'No', { reason: 'hook' }),
    merge('ToggledNoVerify'),
    push,
  )
  assert.equal(
    [
      skipping.request.body.noVerify,
      skipping.and(answer('pushTask', completed), push).request.body.noVerify,
    ],
    [true, false],
  )
})

test('a deleted task is restored once, and its branch is shown', () => {
  const restore = viewOf('deleted')('ClickedRestore', { taskId: 't' })
  const restoring = visit('/deleted', answer('listKept', { items: [], skipped: [] }), restore)
  assert.equal([restoring.routes, restoring.and(restore).cmds], [['restoreKept'], []])
  const items = [{ ref: 'kept', branch: 'restored-t' }]
  assert.equal(restoring.and(answer('restoreKept', { items })).page.restored, items)
})

test('a pending merge, resolve or push can be cancelled once, and then fails as any other', () => {
  for (const [click, route] of [
    ['ClickedMerge', 'mergeTask'],
    ['ClickedResolve', 'resolveConflicts'],
    ['ClickedPush', 'pushTask'],
  ]) {
    const cancelling = done.and(merge(click), merge('ClickedCancelGit'))
    assert.equal([cancelling.routes, cancelling.page.action], [['cancelTask'], pending(route)])
    assert.equal(cancelling.and(merge('ClickedCancelGit')).cmds, [])
    const replies = [answer('cancelTask', completed), refuse(route, 'Cancelled')]
    for (const steps of [replies, replies.toReversed()]) {
      const { page } = cancelling.and(steps)
      assert.equal(
        [page.action, page.cancel.action, isWaitingForGit(page)],
        [failed(route, 'Cancelled'), null, false],
      )
    }
  }
})

test('a cancel that fails says why while the merge waits, and not once it has succeeded', () => {
  const cancelling = done.and(merge('ClickedMerge'), merge('ClickedCancelGit'))
  const replies = [refuse('cancelTask', 'Too late'), answer('mergeTask', completed)]
  assert.equal(cancelling.and(replies[0]).page.cancel.action, failed('cancelTask', 'Too late'))
  for (const steps of [replies, replies.toReversed()])
    assert.is(cancelling.and(steps).page.cancel.action, null)
})

test('an operation from before a reload can be cancelled, and holds up a merge and a push', () => {
  const reloaded = changes({ ...completed, operation: 'push' })
  assert.equal(reloaded.and(merge('ClickedCancelGit')).routes, ['cancelTask'])
  for (const click of ['ClickedMerge', 'ClickedResolve', 'ClickedPush'])
    assert.equal(reloaded.and(merge(click)).cmds, [])
  const ended = reloaded.and(taskEvent({ ...completed, seq: 7 }))
  assert.equal(ended.and(merge('ClickedMerge')).routes, ['mergeTask'])
})

test('Cancel stops the merge alone, and not the task', () => {
  const { request } = done.and(merge('ClickedMerge'), merge('ClickedCancelGit'))
  assert.equal(request.body, { operationOnly: true })
})

test('with no merge or push pending, Cancel does nothing to the task', () => {
  assert.equal(changes(running).and(merge('ClickedCancelGit')).cmds, [])
})

test.run()
