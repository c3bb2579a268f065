import { join } from 'node:path'
import { git, makeRepo, read, writeFiles } from '@baton/testkit/scratch'
import { test } from 'uvu'
import * as assert from 'uvu/assert'
import * as Git from '../src/index.js'
import {
  commit,
  filesOf,
  merge,
  pathsIn,
  preparing,
  refusal,
  sh,
  signal,
  value,
  worktreeWith,
} from './fixtures.js'

const addSubmodule = (repo, source, path) => {
  git(repo, '-c', 'protocol.file.allow=always', 'submodule', 'add', '-q', source, path)
  git(
    repo,
    '-c',
    'protocol.file.allow=always',
    'submodule',
    'update',
    '-q',
    '--init',
    '--recursive',
  )
  git(repo, 'commit', '-qm', `Add ${path}`)
  return repo
}

/** `vendor/lib` has a submodule of its own, and a tracked file that the outer repository would ignore. */
const withSubmodules = () => {
  const lib = addSubmodule(
    makeRepo({ 'lib.txt': 'one\n', 'kept.log': 'log' }),
    makeRepo({ 'deep.txt': 'deep\n' }),
    'inner',
  )
  return addSubmodule(makeRepo({ '.gitignore': '*.log\n' }), lib, 'vendor/lib')
}

const archive = (worktree) => value(Git.archiveWorktree(worktree, signal))

for (const setting of [
  'submodule.recurse=true',
  'submodule.vendor/lib.update=none',
  'submodule.vendor/lib.active=false',
  'submodule.vendor/lib.ignore=all',
  'submodule.vendor/lib.url=/nowhere',
  'diff.ignoreSubmodules=all',
  'protocol.file.allow=never',
])
  test(`with ${setting}, a worktree has the submodules, and only its edits in them show`, async () => {
    const repo = withSubmodules()
    git(repo, 'config', ...setting.split('='))
    const worktree = await worktreeWith({ 'b.txt': 'b' }, repo)
    assert.equal(
      [read(worktree.path, 'vendor/lib/inner/deep.txt'), await pathsIn(worktree)],
      ['deep\n', ['b.txt']],
    )
    const merged = await merge(worktree)
    assert.is(git(repo, 'status', '--porcelain', '--ignore-submodules=none'), '')
    writeFiles(worktree.path, { 'vendor/lib/lib.txt': 'two\n', 'vendor/lib/inner/new.txt': 'new' })
    assert.equal(await pathsIn(merged), ['b.txt', 'vendor/lib/inner/new.txt', 'vendor/lib/lib.txt'])
    assert.is(await refusal(preparing(merged)), 'submodule vendor/lib')
  })

test('edits in a submodule survive the removal of the worktree, and are there when it is made again', async () => {
  const made = await worktreeWith({ 'vendor/lib/new.txt': 'precious' }, withSubmodules())
  const { snapshot, keptRef, removable } = await archive(made)
  const worktree = { ...made, snapshot }
  await value(Git.removeWorktree(worktree, signal))
  assert.equal(
    [removable, git(made.repo, 'show', `${keptRef}:vendor/lib/new.txt`)],
    [true, 'precious'],
  )
  const summary = await value(Git.summarizeChanges(worktree, made.base, snapshot, signal))
  assert.equal(
    summary.files.map(({ path }) => path),
    ['vendor/lib/new.txt'],
  )
  await value(Git.restoreWorktree(worktree, signal))
  assert.equal(
    [read(made.path, 'vendor/lib/new.txt'), await pathsIn(worktree)],
    ['precious', ['vendor/lib/new.txt']],
  )
})

test("a submodule's new commit keeps the folder, and is merged as a link once it has been pushed", async () => {
  const worktree = await worktreeWith({ 'vendor/lib/new.txt': 'new' }, withSubmodules())
  const lib = join(worktree.path, 'vendor/lib')
  sh(lib, 'git add -A; git commit -m New')
  assert.is(await refusal(preparing(worktree)), 'submodule vendor/lib')
  assert.not((await archive(worktree)).removable)
  git(lib, 'push', '-q', 'origin', 'HEAD:refs/heads/new')
  await merge(worktree)
  assert.is(git(worktree.repo, 'rev-parse', 'main:vendor/lib'), git(lib, 'rev-parse', 'HEAD'))
})

test('a link that main has moved is not moved back after the agent merges main', async () => {
  const worktree = await worktreeWith({ 'b.txt': 'b' }, withSubmodules())
  const moved = commit(join(worktree.repo, 'vendor/lib'), { 'lib.txt': 'two\n' })
  commit(worktree.repo, {})
  sh(worktree.path, 'git merge main')
  assert.equal(await pathsIn(worktree), ['b.txt'])
  assert.is(git((await merge(worktree)).repo, 'rev-parse', 'main:vendor/lib'), moved)
})

test('a submodule that the checkout lacks is reported, and files that are written there are kept', async () => {
  const repo = withSubmodules()
  git(repo, 'submodule', 'deinit', '-q', '--all')
  const worktree = await worktreeWith({ 'vendor/lib/new.txt': 'new' }, repo)
  assert.equal(await value(Git.missingSubmodules(worktree, signal)), ['vendor/lib'])
  assert.ok((await pathsIn(worktree)).includes('vendor/lib/new.txt'))
  assert.is(await refusal(preparing(worktree)), 'submodule vendor/lib')
})

for (const script of [
  'true',
  'git add -A; git commit -m Start',
  'git add -A; git commit -m Start; cd ..; git add -A; git commit -m App',
])
  test(`the files of a folder with "git init; ${script}" are merged as files`, async () => {
    const worktree = await worktreeWith({
      'app/index.js': 'x',
      'app/.gitignore': 'out\n',
      'app/out': 'built',
      'app/sub/y': 'y',
    })
    sh(join(worktree.path, 'app'), `git init; git -C sub init; ${script}`)
    const files = ['app/.gitignore', 'app/index.js', 'app/sub/y']
    assert.equal(await pathsIn(worktree), files)
    assert.equal(filesOf((await merge(worktree)).repo), ['a.txt', ...files])
    assert.not((await archive(worktree)).removable)
  })

test.run()
