import { test } from 'uvu'
import * as assert from 'uvu/assert'
import { git, makeRepo, read, tempFolder, writeFiles } from '@baton/testkit/scratch'
import * as Git from '../src/index.js'
import { bareCopy, commit, error, mergeRequest, prepare, signal, value } from './fixtures.js'
import { workIn, worktreeWith } from './fixtures.js'

const repos = Git.repositoriesIn(tempFolder())
const land = ({ repo }, merge) => Git.landMerge(repos, repo, merge, signal)

test('a merge moves the branch and its checkout, and may be landed twice', async () => {
  const worktree = await worktreeWith({ 'b.txt': 'b' })
  writeFiles(worktree.repo, { 'a.txt': 'mine' })
  const { merge } = await prepare(repos, worktree)
  assert.equal(await value(land(worktree, merge)), { type: 'moved' })
  assert.equal(await value(land(worktree, merge)), { type: 'moved' })
  assert.is(git(worktree.repo, 'log', '-1', '--format=%s'), 'Merge it')
  assert.equal([read(worktree.repo, 'a.txt'), read(worktree.repo, 'b.txt')], ['mine', 'b'])
  assert.equal(await prepare(repos, worktree, [merge]), { type: 'nothing_new' })
})

test('an earlier merge is a merge base, even after it was amended', async () => {
  const worktree = await worktreeWith({ 'a.txt': 'first\n' })
  const { merge } = await prepare(repos, worktree)
  await value(land(worktree, merge))
  git(worktree.repo, 'commit', '-q', '--amend', '-m', 'Reworded')
  writeFiles(worktree.path, { 'a.txt': 'second\n' })
  assert.is((await prepare(repos, worktree)).type, 'conflict')
  assert.is((await prepare(repos, worktree, [merge])).type, 'prepared')
})

test('conflicts are brought into the work, which is refused while it has markers', async () => {
  const worktree = await worktreeWith({ 'a.txt': 'ours\n' })
  const bringIn = async () => value(Git.snapshotConflicts(await mergeRequest(worktree), signal))
  assert.equal(await bringIn(), { type: 'no_conflict' })
  const tip = commit(worktree.repo, { 'a.txt': 'theirs\n' })
  assert.equal(await prepare(repos, worktree), { type: 'conflict', files: ['a.txt'] })
  const { base, snapshot } = await bringIn()
  assert.is(base, tip)
  assert.equal(await value(Git.collectWork({ ...worktree, base, snapshot }, null, signal)), {
    type: 'conflict_markers',
    files: ['a.txt'],
  })
})

test('work on another branch must be confirmed, and work with no folder needs a snapshot', async () => {
  const worktree = await worktreeWith()
  const collect = (source, branch) => value(Git.collectWork(source, branch, signal))
  git(worktree.path, 'switch', '-qc', 'other')
  assert.equal(await collect(worktree, null), { type: 'other_branch', branch: 'other' })
  assert.is((await collect(worktree, 'other')).work.branch, 'other')
  assert.equal(await collect({ ...worktree, path: null }, null), { type: 'no_snapshot' })
})

test("the user's files block a merge, before and after it is prepared", async () => {
  const worktree = await worktreeWith({ 'a.txt': 'new', 'b.txt': 'new' })
  const { merge } = await prepare(repos, worktree)
  writeFiles(worktree.repo, { 'a.txt': 'mine', 'b.txt': 'mine' })
  for (const { type, files } of [
    await prepare(repos, worktree),
    await value(land(worktree, merge)),
  ])
    assert.equal([type, files], ['blocked', ['a.txt', 'b.txt']])
  assert.is(read(worktree.repo, 'b.txt'), 'mine')
})

test('a merge whose files were written before a crash is finished', async () => {
  const worktree = await worktreeWith({ 'b.txt': 'b' })
  const { merge } = await prepare(repos, worktree)
  git(worktree.repo, 'read-tree', '-m', '-u', merge.parent, merge.commit)
  assert.equal(await value(land(worktree, merge)), { type: 'moved' })
})

test('a branch that is locked fails with its files put back, and one that moved has overtaken', async () => {
  const worktree = await worktreeWith({ 'b.txt': 'b' })
  const { merge } = await prepare(repos, worktree)
  writeFiles(worktree.repo, { '.git/refs/heads/main.lock': '' })
  assert.match((await error(land(worktree, merge))).detail, /^git could not move main: /)
  assert.is(git(worktree.repo, 'status', '--porcelain'), '')
  writeFiles(worktree.repo, { '.git/refs/heads/main': `${merge.snapshot}\n` })
  assert.is((await value(land(worktree, merge))).type, 'overtaken')
})

test("a clone's merge is pushed, unless it is overtaken or refused", async () => {
  const other = makeRepo()
  const origin = bareCopy(other)
  const clone = await value(repos.find(`file://${origin}`, signal))
  const worktree = await worktreeWith({ 'b.txt': 'b' }, clone)
  const first = await prepare(repos, worktree)
  commit(other, { 'c.txt': 'c' })
  git(other, 'push', '-q', origin, 'main')
  assert.is((await value(land(worktree, first.merge))).type, 'overtaken')
  const { merge } = await prepare(repos, worktree, [first.merge])
  git(clone, 'config', 'remote.origin.receivepack', 'false')
  assert.match((await error(land(worktree, merge))).detail, /^git could not push to main\. /)
  git(clone, 'config', '--unset', 'remote.origin.receivepack')
  assert.equal(await value(land(worktree, merge)), { type: 'moved' })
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
  const commitWork = async (more) => {
    const work = { ...(await workIn(worktree)), ...more }
    return value(Git.commitWork(work, { message: 'Add b', lastPushed: null }, signal))
  }
  assert.equal(await commitWork(), { type: 'nothing_new' })
  writeFiles(path, { 'b.txt': 'b' })
  assert.equal(await commitWork({ branch: null }), { type: 'no_branch' })
  assert.equal(await commitWork({ path: null }), { type: 'checked_out_elsewhere', branch, path })
  const origin = bareCopy(repo)
  const { commit } = await commitWork()
  assert.equal([git(path, 'status', '--porcelain'), (await commitWork()).commit], ['', commit])
  const push = () => Git.pushBranch(repo, { remote: 'origin', branch, commit }, signal)
  assert.match((await error(push())).detail, /^git could not push to origin: /)
  git(repo, 'remote', 'add', 'origin', origin)
  await value(push())
  assert.is(git(origin, 'log', '-1', '--format=%s', branch), 'Add b')
})

test.run()
