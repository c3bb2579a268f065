import { readdirSync, readFileSync, statSync, utimesSync } from 'node:fs'
import { join } from 'node:path'
import { git, makeRepo, read, tempFolder } from '@baton/testkit/scratch'
import { test } from 'uvu'
import * as assert from 'uvu/assert'
import * as Git from '../src/index.js'
import { describeWorktree, endTurn, filesOf, pathsIn, sh, signal, value } from './fixtures.js'

/** Every file of a checkout and its git folder, but the objects and Baton's refs. */
const bytesOf = (folder) =>
  readdirSync(folder, { recursive: true })
    .filter((path) => !/^\.git\/(objects|lfs|refs\/baton)/.test(path))
    .filter((path) => statSync(join(folder, path)).isFile())
    .map((path) => [path, readFileSync(join(folder, path), 'base64')])

const snapshotOf = async (repo) => {
  const before = bytesOf(repo)
  const snapshot = await value(Git.snapshotCheckout(repo, 'id', signal))
  assert.equal(bytesOf(repo), before)
  return snapshot
}

/** Runs a script in a new checkout, and gives a worktree with a copy of its work. */
const adopt = async (script, files = { 'a.txt': 'a\n', 'in/b.txt': 'b\n', 'out/c.txt': 'c\n' }) => {
  const repo = makeRepo(files)
  sh(repo, script)
  const worktree = { ...describeWorktree(repo), snapshot: await snapshotOf(repo) }
  assert.is(git(repo, 'rev-parse', `${worktree.snapshot}^`), worktree.base)
  await value(Git.restoreWorktree(worktree, signal))
  const next = await endTurn(worktree)
  assert.equal(await value(Git.changedFiles(next, worktree.snapshot, next.snapshot, signal)), [])
  return worktree
}

test('staged, unstaged, untracked and deleted files are copied, and ignored ones are not', async () => {
  const worktree = await adopt(`echo s > a.txt; git stash; git switch --detach
    git config core.splitIndex true; git config splitIndex.maxPercentChange 0; git update-index --split-index
    echo staged > a.txt; git add a.txt; echo more >> a.txt; rm in/b.txt; echo n > 'n é w'
    echo '*.log' >> .git/info/exclude; echo x > run.log; echo x > forced.log; git add -f forced.log`)
  assert.equal(await pathsIn(worktree), ['a.txt', 'forced.log', 'in/b.txt', 'n é w'])
  assert.is(read(worktree.path, 'a.txt'), 'staged\nmore\n')
})

test('edits that the user has hidden from git stay out', async () => {
  const worktree = await adopt(`git update-index --skip-worktree a.txt; echo secret > a.txt
    git update-index --assume-unchanged in/b.txt; echo secret > in/b.txt; echo c >> out/c.txt`)
  assert.equal(await pathsIn(worktree), ['out/c.txt'])
})

test('what a sparse checkout leaves out is not deleted, and work outside it is kept', async () => {
  const worktree =
    await adopt(`mkdir far; echo 1 > far/edited; echo 2 > far/gone; git add -A; git commit -m Far
    git sparse-checkout set --sparse-index in; git rm --sparse far/gone
    echo b >> in/b.txt; mkdir far; echo f > far/new; echo e > far/edited`)
  assert.equal(await pathsIn(worktree), ['far/edited', 'far/gone', 'far/new', 'in/b.txt'])
})

test('filters apply as they do for git add', async () => {
  const worktree = await adopt(`echo '*.rot filter=rot' > .gitattributes; echo hush > s.rot
    for side in clean smudge; do git config filter.rot.$side 'tr a-z n-za-m'; done`)
  assert.is(git(worktree.repo, 'show', `${worktree.snapshot}:s.rot`), 'uhfu')
  assert.is(read(worktree.path, 's.rot'), 'hush\n')
})

test('a nested repository gives its files, and a worktree inside the checkout gives none', async () => {
  const worktree = await adopt(`git -c protocol.file.allow=always submodule add ${makeRepo()} lib
    git commit -m Submodule; git init fresh; echo f > fresh/f.txt; git worktree add trees/other`)
  assert.equal(await pathsIn(worktree), ['fresh/f.txt'])
})

test('a merge that is under way goes on in the worktree', async () => {
  const { path, repo } = await adopt(`git switch -c side; echo side > a.txt; git commit -am Side
    git switch main; echo main > a.txt; git commit -am Main; git merge side`)
  assert.is(git(path, 'status', '--porcelain'), 'UU a.txt')
  assert.is(git(path, 'rev-parse', 'MERGE_HEAD'), git(repo, 'rev-parse', 'side'))
})

test('the checkout may have no commit, or be a linked worktree', async () => {
  const [unborn, linked] = [makeRepo(null), join(tempFolder(), 'linked')]
  git(makeRepo(), 'worktree', 'add', '--quiet', linked)
  for (const repo of [unborn, linked]) sh(repo, 'echo n > new')
  utimesSync(join(unborn, '.git/HEAD'), 1e9, 1e9)
  const snapshot = await snapshotOf(unborn)
  const { base } = await value(
    Git.planWorktree({ repo: unborn, name: 'n', base: null, baseBranch: null }, signal),
  )
  assert.equal(filesOf(unborn, snapshot), ['new'])
  assert.is(git(unborn, 'log', '--format=%H %at', `${snapshot}^`), `${base.commit} 1000000000`)
  assert.equal(filesOf(linked, await snapshotOf(linked)), ['README.md', 'new'])
})

test.run()
