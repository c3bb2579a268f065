import { git, makeRepo, read, tempFolder, writeFiles } from '@baton/testkit/scratch'
import { test } from 'uvu'
import * as assert from 'uvu/assert'
import * as Git from '../src/index.js'
import {
  bareCopy,
  commit,
  error,
  mergeRequest,
  prepare,
  preparing,
  refusal,
  signal,
  value,
  workIn,
  worktreeWith,
} from './fixtures.js'

const repos = Git.repositoriesIn(tempFolder())
const land = ({ repo }, merge) => Git.landMerge(repos, repo, merge, signal)

test('a merge moves the branch and its checkout, and may be landed twice', async () => {
  const worktree = await worktreeWith({ 'b.txt': 'b' })
  writeFiles(worktree.repo, { 'a.txt': 'mine' })
  const merge = await prepare(repos, worktree)
  await value(land(worktree, merge))
  await value(land(worktree, merge))
  assert.is(git(worktree.repo, 'log', '-1', '--format=%s'), 'Merge it')
  assert.equal([read(worktree.repo, 'a.txt'), read(worktree.repo, 'b.txt')], ['mine', 'b'])
  assert.is(await refusal(preparing(repos, worktree, [merge])), 'nothing_new')
})

test('an earlier merge is a merge base, even after it was amended', async () => {
  const worktree = await worktreeWith({ 'a.txt': 'first\n' })
  const merge = await prepare(repos, worktree)
  await value(land(worktree, merge))
  git(worktree.repo, 'commit', '-q', '--amend', '-m', 'Reworded')
  writeFiles(worktree.path, { 'a.txt': 'second\n' })
  assert.is(await refusal(preparing(repos, worktree)), 'conflict a.txt')
  assert.is(
    (await prepare(repos, worktree, [merge])).parent,
    git(worktree.repo, 'rev-parse', 'main'),
  )
})

test('conflicts are brought into the work, which is refused while it has markers', async () => {
  const worktree = await worktreeWith({ 'a.txt': 'ours\n' })
  const bringIn = async () => Git.snapshotConflicts(await mergeRequest(worktree), signal)()
  assert.is(await refusal(bringIn), 'no_conflict')
  const tip = commit(worktree.repo, { 'a.txt': 'theirs\n' })
  assert.is(await refusal(preparing(repos, worktree)), 'conflict a.txt')
  const { commit: base, snapshot } = await value(bringIn)
  assert.is(base, tip)
  assert.is(
    await refusal(Git.collectWork({ ...worktree, base, snapshot }, null, signal)),
    'markers a.txt',
  )
})

test('work on another branch must be confirmed, and work with no folder needs a snapshot', async () => {
  const worktree = await worktreeWith()
  const collect = (source, branch) => Git.collectWork(source, branch, signal)
  git(worktree.path, 'switch', '-qc', 'other')
  assert.is(await refusal(collect(worktree, null)), 'task_branch other')
  assert.is((await value(collect(worktree, 'other'))).branch, 'other')
  assert.is(await refusal(collect({ ...worktree, path: null }, null)), 'nothing_new')
})

test("the user's files block a merge, before and after it is prepared", async () => {
  const worktree = await worktreeWith({ 'a.txt': 'new', 'b.txt': 'new' })
  const merge = await prepare(repos, worktree)
  writeFiles(worktree.repo, { 'a.txt': 'mine', 'b.txt': 'mine' })
  for (const operation of [preparing(repos, worktree), land(worktree, merge)])
    assert.is(await refusal(operation), 'checkout a.txt b.txt')
  assert.is(read(worktree.repo, 'b.txt'), 'mine')
})

test('a merge whose files were written before a crash is finished', async () => {
  const worktree = await worktreeWith({ 'b.txt': 'b' })
  const merge = await prepare(repos, worktree)
  git(worktree.repo, 'read-tree', '-m', '-u', merge.parent, merge.commit)
  await value(land(worktree, merge))
  assert.is(git(worktree.repo, 'rev-parse', 'main'), merge.commit)
})

test('a branch that is locked fails with its files put back, and one that moved is refused', async () => {
  const worktree = await worktreeWith({ 'b.txt': 'b' })
  const merge = await prepare(repos, worktree)
  writeFiles(worktree.repo, { '.git/refs/heads/main.lock': '' })
  assert.match((await error(land(worktree, merge))).detail, /^git could not move main: /)
  assert.is(git(worktree.repo, 'status', '--porcelain'), '')
  writeFiles(worktree.repo, { '.git/refs/heads/main': `${merge.snapshot}\n` })
  assert.is(await refusal(land(worktree, merge)), 'checkout')
})

test("a clone's merge is pushed, unless it is overtaken or refused", async () => {
  const other = makeRepo()
  const origin = bareCopy(other)
  const clone = await value(repos.find(`file://${origin}`, signal))
  const worktree = await worktreeWith({ 'b.txt': 'b' }, clone)
  const first = await prepare(repos, worktree)
  commit(other, { 'c.txt': 'c' })
  git(other, 'push', '-q', origin, 'main')
  assert.is(await refusal(land(worktree, first)), 'overtaken')
  const merge = await prepare(repos, worktree, [first])
  git(clone, 'config', 'remote.origin.receivepack', 'false')
  assert.match((await error(land(worktree, merge))).detail, /^git could not push to main\. /)
  git(clone, 'config', '--unset', 'remote.origin.receivepack')
  await value(land(worktree, merge))
  assert.is(git(origin, 'rev-parse', 'main'), merge.commit)
})

test('the remote is the one asked for, else the tracked one, else origin, else the first', async () => {
  const repo = makeRepo()
  const choose = (asked = null) =>
    value(Git.chooseRemote(repo, { asked, baseBranch: 'main' }, signal))
  const chosen = [await choose()]
  for (const name of ['fork', 'origin', 'upstream']) {
    git(repo, 'remote', 'add', name, tempFolder())
    if (name === 'upstream') git(repo, 'config', 'branch.main.remote', name)
    chosen.push(await choose())
  }
  assert.equal(chosen, [null, 'fork', 'origin', 'upstream'])
  assert.equal([await choose('fork'), await choose('none')], ['fork', null])
})

test('work is committed to its branch and pushed', async () => {
  const worktree = await worktreeWith()
  const { repo, path, branch } = worktree
  const commitWork = (more) => async () => {
    const work = { ...(await workIn(worktree)), ...more }
    return Git.commitWork(work, { message: 'Add b', lastPushed: null }, signal)()
  }
  assert.is(await refusal(commitWork()), 'nothing_new')
  writeFiles(path, { 'b.txt': 'b' })
  assert.is(await refusal(commitWork({ branch: null })), 'task_branch')
  assert.is(await refusal(commitWork({ path: null })), 'checkout')
  const origin = bareCopy(repo)
  const { commit } = await value(commitWork())
  assert.equal(
    [git(path, 'status', '--porcelain'), (await value(commitWork())).commit],
    ['', commit],
  )
  const push = () => Git.pushBranch(repo, { remote: 'origin', branch, commit }, signal)
  assert.match((await error(push())).detail, /^git could not push to origin: /)
  git(repo, 'remote', 'add', 'origin', origin)
  await value(push())
  assert.is(git(origin, 'log', '-1', '--format=%s', branch), 'Add b')
})

test.run()
