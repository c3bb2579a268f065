import { existsSync, rmSync, symlinkSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { git, makeRepo, read, tempFolder, writeFiles } from '@baton/testkit/scratch'
import { test } from 'uvu'
import * as assert from 'uvu/assert'
import * as Git from '../src/index.js'
import {
  commit,
  describeWorktree,
  error,
  filesOf,
  signal,
  value,
  worktreeWith,
} from './fixtures.js'

const snapshotOf = (worktree) => value(Git.takeSnapshot(worktree, 'turn', signal))

test('a plan avoids a branch named baton, and an empty repository gets an empty base', async () => {
  const plan = (repo) =>
    value(Git.planWorktree({ repo, name: 'fix', base: null, baseBranch: null }, signal))
  const [empty, taken] = [makeRepo(null), makeRepo()]
  git(taken, 'branch', 'baton')
  const { branch, base } = await plan(empty)
  assert.equal([branch, (await plan(taken)).branch], ['baton/fix', 'baton-fix'])
  assert.ok(await value(Git.isEmptyCommit(empty, base.commit, signal)))
})

test('a branch that an earlier try left at an older base is reset', async () => {
  const repo = makeRepo()
  git(repo, 'branch', 'baton/work')
  const base = commit(repo, { 'b.txt': 'b' })
  assert.is(git((await worktreeWith({}, repo)).path, 'rev-parse', 'HEAD'), base)
})

test('a worktree is made anew where git still has a locked one whose folder is gone', async () => {
  const worktree = await worktreeWith({ 'b.txt': 'b' })
  git(worktree.repo, 'worktree', 'lock', worktree.path)
  rmSync(dirname(worktree.path), { recursive: true })
  await value(Git.createWorktree(worktree, { resetBranch: true }, signal))
  assert.equal(
    [read(worktree.path, 'a.txt'), git(worktree.path, 'status', '--porcelain')],
    [read(worktree.repo, 'a.txt'), ''],
  )
  assert.is(git(worktree.repo, 'worktree', 'list').split('\n').length, 2)
})

test("a checkout's settings change with its sparse patterns, its filters and its submodules", async () => {
  const repo = makeRepo({ 'in/a.txt': 'a', 'out/b.txt': 'b' })
  git(repo, '-c', 'protocol.file.allow=always', 'submodule', 'add', makeRepo(), 'lib')
  const base = commit(repo, {})
  const describe = () => value(Git.describeCheckoutSettings(repo, base, signal))
  const changesWith = async (...args) => {
    const before = await describe()
    git(repo, ...args)
    return before !== (await describe())
  }
  assert.not(await changesWith('config', 'branch.main.remote', 'origin'))
  assert.ok(await changesWith('config', 'filter.x.smudge', 'cat'))
  assert.ok(await changesWith('submodule', 'deinit', 'lib'))
  assert.ok(await changesWith('sparse-checkout', 'set', 'in'))
  assert.ok(await changesWith('sparse-checkout', 'add', 'out'))
})

test('a setup that reads "." has to run again after any commit', async () => {
  const repo = makeRepo()
  const commits = [commit(repo, { 'b.txt': '1' }), commit(repo, { 'b.txt': '2' })]
  const count = async (paths) => {
    const of = (commit) =>
      value(Git.setupFingerprint(repo, { commit, setup: 'make', copy: [], paths }, signal))
    return new Set(await Promise.all(commits.map(of))).size
  }
  assert.equal([await count([]), await count(['.'])], [1, 2])
})

test('a snapshot has untracked files, stages nothing, and is reused while nothing changes', async () => {
  const worktree = await worktreeWith({ 'b.txt': 'b' })
  const snapshot = await snapshotOf(worktree)
  assert.equal(filesOf(worktree.repo, `baton/id/turn-${snapshot.slice(0, 12)}`), ['a.txt', 'b.txt'])
  assert.is(git(worktree.path, 'status', '--porcelain'), '?? b.txt')
  const recorded = { ...worktree, snapshot }
  assert.is(await value(Git.takeSnapshot(recorded, 'next', signal)), snapshot)
  assert.not(await value(Git.isEditedSinceSnapshot(recorded, signal)))
  writeFiles(worktree.path, { 'b.txt': 'edited' })
  assert.ok(await value(Git.isEditedSinceSnapshot(recorded, signal)))
})

test('a folder that lost its .git keeps its files, and a deleted one gets the snapshot', async () => {
  const made = await worktreeWith({ 'b.txt': 'b' })
  const worktree = { ...made, snapshot: await snapshotOf(made) }
  rmSync(join(writeFiles(worktree.path, { 'b.txt': 'later' }), '.git'))
  await value(Git.restoreWorktree(worktree, signal))
  assert.is(git(worktree.path, 'status', '--porcelain'), '?? b.txt')
  assert.is(read(worktree.path, 'b.txt'), 'later')
  rmSync(worktree.path, { recursive: true })
  await value(Git.restoreWorktree(worktree, signal))
  assert.is(read(worktree.path, 'b.txt'), 'b')
})

test('a merged snapshot reaches the folder when it is restored', async () => {
  const ours = await worktreeWith({ 'b.txt': 'b' })
  const base = await value(Git.snapshotBase(ours, signal))
  const theirs = { ...ours, path: `${ours.path}.1`, branch: null, snapshot: base }
  await value(Git.restoreWorktree(theirs, signal))
  writeFiles(theirs.path, { 'c.txt': 'c' })
  const sides = { base, ours: await snapshotOf(ours), theirs: await snapshotOf(theirs) }
  const { snapshot, conflicts } = await value(Git.mergeSnapshots(ours, sides, signal))
  assert.equal([conflicts, Git.isUpToDate({ ...ours, snapshot })], [[], false])
  await value(Git.restoreWorktree({ ...ours, snapshot }, signal))
  assert.equal([read(ours.path, 'b.txt'), read(ours.path, 'c.txt')], ['b', 'c'])
})

test('only ignored files are copied, never through a symlink, and no snapshot has them', async () => {
  const repo = makeRepo({ '.gitignore': '.env*\n' })
  writeFiles(repo, { '.env': 'secret', '.env.linked': 'secret', 'notes.txt': 'n' })
  const [worktree, outside] = [await worktreeWith({}, repo), join(tempFolder(), 'outside')]
  symlinkSync(outside, join(worktree.path, '.env.linked'))
  const copy = (pattern) => value(Git.copyIgnoredFiles(worktree, pattern, signal))
  assert.is(await copy('.en?'), 'Copied .env.')
  assert.match(await copy('notes.txt'), 'git does not ignore it')
  assert.match(await copy('none'), 'has no such file')
  assert.match(await copy('.env.linked'), 'Did not copy')
  assert.not(existsSync(outside))
  writeFiles(worktree.path, { '.gitignore': '.env.linked\n' })
  assert.equal(filesOf(repo, await snapshotOf(worktree)), ['.gitignore'])
  assert.not(Git.isSetUp(worktree))
  await value(Git.markSetUp(worktree, signal))
  assert.ok(Git.isSetUp(worktree))
})

test('an archived worktree may be removed, unless it holds a repository', async () => {
  const worktree = await worktreeWith({ 'b.txt': 'b' })
  git(writeFiles(worktree.path, { 'nested/c.txt': 'c' }), 'init', '-q', 'nested')
  const refused = await value(Git.archiveWorktree(worktree, signal))
  assert.equal(
    [refused.removable, refused.detail.includes(': the history of the repository nested.')],
    [false, true],
  )
  rmSync(join(worktree.path, 'nested'), { recursive: true })
  assert.ok((await value(Git.archiveWorktree(worktree, signal))).removable)
  await value(Git.removeWorktree(worktree, signal))
  assert.not(existsSync(worktree.path))
  assert.is(git(worktree.repo, 'show', 'refs/baton/id/kept:b.txt'), 'b')
})

test('kept files are restored to a branch of their own each time, and a branch that has moved stays', async () => {
  const worktree = await worktreeWith({ 'b.txt': 'b' })
  const { repo } = worktree
  await value(Git.archiveWorktree(worktree, signal))
  const [kept] = await value(Git.listKept(repo, signal))
  const restore = () => value(Git.restoreKept(repo, kept, signal))
  assert.equal([await restore(), await restore()], [kept.branch, kept.branch])
  git(repo, 'branch', '-f', kept.branch, 'main')
  assert.is(git(repo, 'show', `${await restore()}:b.txt`), 'b')
  assert.is(git(repo, 'rev-parse', kept.branch), git(repo, 'rev-parse', 'main'))
})

test('exported snapshots are imported where their base is, and a damaged pack fails', async () => {
  const worktree = await worktreeWith({ 'b.txt': 'b' })
  const [clone, stranger] = [tempFolder(), makeRepo()]
  git(clone, 'clone', '-q', worktree.repo, '.')
  const set = { snapshots: [await snapshotOf(worktree)], bases: [worktree.base], refFolder: 'new' }
  const chunks = []
  await value(
    Git.exportSnapshots(worktree.repo, { ...set, write: (it) => chunks.push(it) }, signal),
  )
  const pack = Buffer.concat(chunks)
  const damaged = await error(
    Git.importSnapshots(clone, { ...set, pack: pack.subarray(9) }, signal),
  )
  assert.is(damaged.kind, 'failed')
  for (const repo of [clone, stranger])
    await value(Git.importSnapshots(repo, { ...set, pack }, signal))
  assert.equal(await value(Git.existingCommits(clone, set.snapshots, signal)), set.snapshots)
  assert.equal(await value(Git.existingCommits(stranger, set.snapshots, signal)), [])
})

test('a cached worktree fetches once, and recovers from edits and a lock that were left', async () => {
  const source = await worktreeWith({ 'b.txt': 'b' })
  const snapshot = await snapshotOf(source)
  const repo = Git.clonePath(tempFolder(), source.repo)
  const cached = { ...describeWorktree(source.repo), repo, snapshot }
  const asked = []
  const fetchPack = (known) => {
    asked.push(known)
    return Git.createPack(source.repo, { commit: snapshot, known }, signal)
  }
  await value(Git.checkOutCachedWorktree(cached, fetchPack, signal))
  writeFiles(cached.path, { 'c.txt': 'c' })
  const made = await value(Git.snapshotCachedWorktree(cached, signal))
  assert.equal(filesOf(repo, made), ['a.txt', 'b.txt', 'c.txt'])
  writeFiles(repo, { 'worktrees/work/index.lock': '' })
  await value(Git.checkOutCachedWorktree(cached, fetchPack, signal))
  assert.equal([git(cached.path, 'status', '--porcelain'), asked], ['?? b.txt', [[]]])
})

test('a cached worktree works without its base, which a rebase has left behind', async () => {
  const source = await worktreeWith({ 'b.txt': 'b' })
  const [snapshot, base] = [await snapshotOf(source), commit(source.repo, { 'a.txt': 'elsewhere' })]
  const cached = {
    ...describeWorktree(source.repo),
    repo: join(tempFolder(), 'bare'),
    base,
    snapshot,
  }
  const fetchPack = (known) => Git.createPack(source.repo, { commit: snapshot, known }, signal)
  await value(Git.checkOutCachedWorktree(cached, fetchPack, signal))
  assert.is(await value(Git.snapshotCachedWorktree(cached, signal)), snapshot)
})

test('a full disk has a tag of its own', async () => {
  const worktree = await worktreeWith({ '.gitattributes': '*.big filter=full', 'b.big': 'b' })
  git(worktree.repo, 'config', 'filter.full.clean', 'echo No space left on device >&2; exit 1')
  const { kind, detail } = await error(Git.takeSnapshot(worktree, 'turn', signal))
  assert.equal([kind, detail.startsWith('git add failed: No space left')], ['disk_full', true])
})

test.run()
