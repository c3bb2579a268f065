import { rmSync } from 'node:fs'
import { join } from 'node:path'
import { git, makeRepo, read, writeFiles } from '@baton/testkit/scratch'
import { test } from 'uvu'
import * as assert from 'uvu/assert'
import * as Git from '../src/index.js'
import {
  bareCopy,
  collecting,
  commit,
  diffOf,
  endTurn,
  error,
  filesOf,
  land,
  merge,
  pathsIn,
  prepare,
  preparing,
  refusal,
  repos,
  sh,
  signal,
  value,
  worktreeWith,
} from './fixtures.js'

const standing = (worktree, pushed = null) => value(Git.readStanding(worktree, pushed, signal))
const isUnmerged = async (worktree) => (await standing(worktree)).unmerged

test('a merge moves the branch and its checkout, and may be landed twice', async () => {
  const worktree = await worktreeWith({ 'b.txt': 'b' })
  writeFiles(worktree.repo, { 'a.txt': 'mine' })
  const merged = await merge(worktree)
  await value(land(worktree, merged.merges[0]))
  assert.is(git(worktree.repo, 'log', '--format=%s'), 'Merge it\nBegin')
  assert.equal([read(worktree.repo, 'a.txt'), read(worktree.repo, 'b.txt')], ['mine', 'b'])
  assert.is(await refusal(preparing(merged)), 'nothing_new')
})

test('an earlier merge is a merge base, even after it was amended', async () => {
  const merged = await merge(await worktreeWith({ 'a.txt': 'first\n' }))
  git(merged.repo, 'commit', '-q', '--amend', '-m', 'Reworded')
  writeFiles(merged.path, { 'a.txt': 'second\n' })
  assert.is(await refusal(preparing({ ...merged, merges: [] })), 'conflict a.txt')
  await merge(merged)
  assert.is(read(merged.repo, 'a.txt'), 'second\n')
})

test('work is unmerged again after an edit, a reset or a revert, and can be merged again', async () => {
  const fresh = await worktreeWith()
  assert.not(await isUnmerged(fresh))
  writeFiles(fresh.path, { 'b.txt': 'b\n' })
  assert.ok(await isUnmerged(fresh))
  let work = await merge(fresh)
  const { repo, path } = work
  for (const undo of [
    'git revert --no-edit HEAD',
    'git reset --hard HEAD~',
    'git rm b.txt; git commit -m Out',
  ]) {
    assert.not(await isUnmerged(work), undo)
    sh(repo, undo)
    commit(repo, { [`${work.merges.length}.txt`]: 'other work' })
    assert.ok(await isUnmerged(work), undo)
    work = await merge(work)
    assert.is(read(repo, 'b.txt'), 'b\n')
  }
  commit(repo, { 'b.txt': 'improved\n' })
  assert.not(await isUnmerged(work))
  writeFiles(path, { 'by-hand.txt': 'x' })
  assert.ok(await isUnmerged(work))
})

test('reverting the first of two merges makes only that one merge again', async () => {
  const first = await merge(await worktreeWith({ 'b.txt': 'b' }))
  const second = await merge({ ...first, path: writeFiles(first.path, { 'c.txt': 'c' }) })
  git(second.repo, 'revert', '--no-edit', 'HEAD~')
  const target = await value(Git.findBranch(second.repo, 'main', signal))
  assert.equal(await pathsIn(second, { target }), ['b.txt'])
})

test('a merge that a later one has undone does not make Baton forget the later one', async () => {
  let work = await worktreeWith()
  for (const script of ['echo f > f', 'rm f; echo g > g', 'rm g']) {
    sh(work.path, script)
    work = await merge(work)
  }
  assert.equal(filesOf(work.repo), ['a.txt'])
})

test('a revert counts after an edit nearby and after the task took in its own merge, and not once it is reverted', async () => {
  const merged = await merge(await worktreeWith({ 'a.txt': 'a\nb\n', feature: 'f' }))
  const { repo, path } = merged
  sh(repo, 'git revert --no-edit HEAD; git revert --no-edit HEAD')
  assert.not(await isUnmerged(merged))
  sh(path, 'git add -A; git commit -m Mine; git merge main')
  sh(repo, 'git revert --no-edit HEAD')
  assert.is(read((await merge(merged)).repo, 'feature'), 'f')
  const edited = await merge(await worktreeWith({ 'a.txt': 'a\nb\n', feature: 'f' }))
  sh(edited.repo, 'git revert --no-edit HEAD; echo c >> a.txt; git commit -am More')
  assert.ok(await isUnmerged(edited))
})

test('an amended merge counts while another branch still has the old commit', async () => {
  const merged = await merge(await worktreeWith({ f: 'f', g: 'g' }))
  sh(merged.repo, 'git branch other; git commit --amend -m Reworded')
  rmSync(join(merged.path, 'g'))
  assert.equal(filesOf((await merge(merged)).repo), ['a.txt', 'f'])
})

test('one look at the log finds the merges that were reset or reverted', async () => {
  const repo = makeRepo()
  const commits = ['kept', 'reverted', 'reset'].map((name) => commit(repo, { [name]: name }, name))
  sh(repo, 'git reset --hard HEAD~; git revert --no-edit HEAD')
  const merges = { branch: 'main', commits, since: '2020-01-01T00:00:00Z' }
  assert.equal(
    (await value(Git.findDoubtfulMerges(repo, merges, signal))).doubtful,
    commits.slice(1),
  )
})

test('a follow-up that undoes merged work has no diff of its own, and its merge shows the deletion', async () => {
  const merged = await merge(await worktreeWith({ 'b.txt': 'b' }))
  rmSync(join(merged.path, 'b.txt'))
  const target = await value(Git.findBranch(merged.repo, 'main', signal))
  const { files } = await diffOf(merged, { target })
  assert.equal(
    [await pathsIn(merged), files.map((it) => `${it.status} ${it.path}`)],
    [[], ['deleted b.txt']],
  )
})

test('a merge takes the tree that a diff gave, and no other', async () => {
  const worktree = await worktreeWith({ 'b.txt': 'b' })
  const { tree: expectTree } = await diffOf(worktree)
  writeFiles(worktree.path, { '.env.local': 'secret' })
  assert.is(await refusal(preparing(worktree, { expectTree })), 'changed')
  rmSync(join(worktree.path, '.env.local'))
  await merge(worktree, { expectTree })
  assert.equal(filesOf(worktree.repo), ['a.txt', 'b.txt'])
})

test('work on another branch must be confirmed, and work with no folder needs a snapshot', async () => {
  const worktree = await worktreeWith()
  git(worktree.path, 'switch', '-qc', 'other')
  assert.is(await refusal(collecting(worktree)), 'task_branch other')
  assert.is((await value(collecting(worktree, { from: 'other' }))).branch, 'other')
  assert.is(await refusal(collecting({ ...worktree, path: null })), 'nothing_new')
})

test("a clone's merge is pushed, unless it is overtaken or refused", async () => {
  const other = makeRepo()
  const origin = bareCopy(other)
  const clone = await value(repos.find(`file://${origin}`, signal))
  const worktree = await worktreeWith({ 'b.txt': 'b' }, clone)
  const first = await prepare(worktree)
  commit(other, { 'c.txt': 'c' })
  git(other, 'push', '-q', origin, 'main')
  assert.is(await refusal(land(worktree, first)), 'overtaken')
  const second = await prepare(worktree)
  git(clone, 'config', 'remote.origin.receivepack', 'false')
  assert.match((await error(land(worktree, second))).detail, /^git could not push to main\. /)
  git(clone, 'config', '--unset', 'remote.origin.receivepack')
  await value(land(worktree, second))
  assert.is(git(origin, 'rev-parse', 'main'), second.commit)
})

test('a moved or damaged repository is refused by name, and its worktree keeps the files', async () => {
  for (const damage of ['mv "$PWD" "$PWD-moved"', 'echo junk > .git/HEAD']) {
    const worktree = await endTurn(await worktreeWith({ 'b.txt': 'b' }))
    sh(worktree.repo, damage)
    for (const operation of [collecting(worktree), Git.readDiff(worktree, {}, signal)])
      assert.is(await refusal(operation), 'repository', damage)
    const { removable, detail } = await value(Git.archiveWorktree(worktree, signal))
    assert.equal(
      [removable, detail.startsWith(`Its files stay in ${worktree.path}`)],
      [false, true],
    )
  }
})

test.run()
