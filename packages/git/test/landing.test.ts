// A merge moves the branch and its checkout together, or leaves both as they were.
import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { chmodSync, existsSync, lstatSync, readdirSync, readlinkSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import { fileURLToPath } from 'node:url'
import { git, isAlive, makeRepo, read, tempFolder, until, writeFiles } from '@baton/testkit/scratch'
import { test } from 'uvu'
import * as assert from 'uvu/assert'
import * as Git from '../src/index.js'
import {
  describeWorktree,
  error,
  land,
  merge,
  prepare,
  preparing,
  refusal,
  sh,
  signal,
  value,
  worktreeWith,
} from './fixtures.js'

/** Every file, link and folder of a checkout, its index, and what Baton has left in its git folder. */
const stateOf = (repo) => ({
  files: readdirSync(repo, { recursive: true })
    .filter((name) => !/^\.git(\/|$)/.test(name))
    .sort()
    .map((name) => {
      const info = lstatSync(join(repo, name))
      const content = info.isFile()
        ? read(repo, name)
        : info.isSymbolicLink() && readlinkSync(join(repo, name))
      return [name, info.mode, content]
    }),
  index: git(repo, 'ls-files', '--stage'),
  head: git(repo, 'rev-parse', 'HEAD'),
  leftovers: readdirSync(git(repo, 'rev-parse', '--absolute-git-dir')).filter((name) =>
    /baton|\.lock$/.test(name),
  ),
})

/** A merge that adds, changes, deletes and retypes paths on both sides of `m.bin`, which has a filter. */
const mergeAroundFilter = async () => {
  const names = [
    'a-changed',
    'b-deleted',
    'c-file',
    'd-folder/file',
    'm.bin',
    'x-changed',
    'unrelated',
  ]
  const repo = makeRepo({
    '.gitattributes': 'm.bin filter=f\n',
    ...Object.fromEntries(names.map((it) => [it, 'old\n'])),
  })
  const worktree = await worktreeWith({}, repo)
  sh(worktree.path, 'rm -r b-deleted c-file d-folder; ln -s a-changed d-folder')
  const written = ['a-changed', 'c-file/inside', 'e/new/file', 'm.bin', 'x-changed', 'z-new']
  writeFiles(worktree.path, Object.fromEntries(written.map((it) => [it, 'new\n'])))
  chmodSync(join(worktree.path, 'a-changed'), 0o755)
  writeFiles(repo, { unrelated: 'my own edit' })
  const prepared = await prepare(worktree)
  const smudgeWith = (script) =>
    sh(
      repo,
      `git config filter.f.clean cat; git config filter.f.required true; git config filter.f.smudge '${script}'`,
    )
  return { repo, worktree, prepared, smudgeWith, before: stateOf(repo) }
}

const isLanded = ({ repo, prepared }) =>
  assert.equal(
    [git(repo, 'rev-parse', 'main'), git(repo, 'status', '--porcelain'), stateOf(repo).leftovers],
    [prepared.commit, 'M unrelated', []],
  )

for (const [failure, script] of Object.entries({
  'a filter fails': 'exit 1',
  'the disk is full': 'echo No space left on device >&2; exit 1',
  'git is killed': 'kill -9 $PPID',
}))
  test(`when ${failure} half way, the checkout is as it was, and the merge can be made later`, async () => {
    const set = await mergeAroundFilter()
    set.smudgeWith(script)
    assert.match((await error(land(set.worktree, set.prepared))).detail, 'put back as they were')
    assert.equal(stateOf(set.repo), set.before)
    set.smudgeWith('cat')
    await value(land(set.worktree, set.prepared))
    isLanded(set)
  })

/** Lands a merge in a process of its own, and kills that once git has got as far as the filter. */
const crashWhileLanding = async ({ repo, prepared, smudgeWith }) => {
  const gate = tempFolder()
  smudgeWith(`echo $$ > ${gate}/pid; while [ -d ${gate} ]; do sleep 0.05; done`)
  const source = JSON.stringify(fileURLToPath(new URL('../src/index.ts', import.meta.url)))
  const code = `const Git = await import(${source})
    await Git.landMerge(Git.repositoriesIn('.'), ${JSON.stringify(repo)}, ${JSON.stringify(prepared)}, new AbortController().signal)()`
  const flags = [...process.execArgv, '--input-type=module', '-e', code]
  const child = spawn(process.execPath, flags, { stdio: 'inherit' })
  const filter = await until(() => existsSync(join(gate, 'pid')) && Number(read(gate, 'pid')))
  child.kill('SIGKILL')
  await once(child, 'exit')
  smudgeWith('cat')
  return filter
}

test('after a crash, the next try ends the git that was left, and finishes the merge', async () => {
  const set = await mergeAroundFilter()
  const filter = await crashWhileLanding(set)
  assert.is(read(set.repo, 'a-changed'), 'new\n')
  writeFiles(set.repo, { 'e/new/file': 'ne' })
  await value(land(set.worktree, set.prepared))
  assert.not(isAlive(filter))
  isLanded(set)
})

test('a file that the user has edited after a crash stays, and only the rest is put back', async () => {
  const set = await mergeAroundFilter()
  await crashWhileLanding(set)
  writeFiles(set.repo, { 'a-changed': 'typed meanwhile' })
  assert.is(await refusal(land(set.worktree, set.prepared)), 'checkout a-changed')
  assert.equal(
    [read(set.repo, 'a-changed'), git(set.repo, 'status', '--porcelain')],
    ['typed meanwhile', 'M a-changed\n M unrelated'],
  )
})

test("another task's merge cleans up after a crashed one, which is then overtaken", async () => {
  const set = await mergeAroundFilter()
  const other = { ...describeWorktree(set.repo), branch: 'baton/other' }
  await value(Git.createWorktree(other, { resetBranch: true }, signal))
  await crashWhileLanding(set)
  await merge({ ...other, path: writeFiles(other.path, { other: 'x' }) })
  assert.equal(
    [git(set.repo, 'status', '--porcelain'), read(set.repo, 'other')],
    ['M unrelated', 'x'],
  )
  assert.is(await refusal(land(set.worktree, set.prepared)), 'overtaken')
})

test("a locked branch or index refuses the merge, and the other git's lock stays", async () => {
  const { repo, worktree, prepared } = await mergeAroundFilter()
  for (const [lock, message] of [
    ['.git/refs/heads/main.lock', /^git could not move main: /],
    ['.git/index.lock', /^Another git is at work/],
  ]) {
    const before = stateOf(writeFiles(repo, { [lock]: '' }))
    assert.match((await error(land(worktree, prepared))).detail, message)
    assert.equal(stateOf(repo), before)
    rmSync(join(repo, lock))
  }
})

test("the user's files block a merge, before and after it is prepared", async () => {
  const worktree = await worktreeWith({ 'a.txt': 'new', 'b.txt': 'new' })
  const prepared = await prepare(worktree)
  writeFiles(worktree.repo, { 'a.txt': 'mine', 'b.txt': 'mine' })
  for (const operation of [preparing(worktree), land(worktree, prepared)])
    assert.is(await refusal(operation), 'checkout a.txt b.txt')
  assert.is(read(worktree.repo, 'b.txt'), 'mine')
})

test('a merge whose files format 1 had written before a crash is finished', async () => {
  const set = await mergeAroundFilter()
  git(set.repo, 'read-tree', '-m', '-u', set.prepared.parent, set.prepared.commit)
  await value(land(set.worktree, set.prepared))
  isLanded(set)
})

test('of two merges from one tip into one checkout, one lands and the other is overtaken', async () => {
  const first = await worktreeWith({ 'b.txt': 'b' })
  const linked = join(tempFolder(), 'linked')
  git(first.repo, 'worktree', 'add', '-q', '--detach', linked)
  const second = { ...describeWorktree(linked), branch: 'baton/second' }
  await value(Git.createWorktree(second, { resetBranch: true }, signal))
  writeFiles(second.path, { 'c.txt': 'c' })
  const merges = [await prepare(first), await prepare(second)]
  const results = await Promise.all([first, second].map((it, index) => land(it, merges[index])()))
  assert.equal(results.map(({ left }) => left?.reason ?? 'landed').sort(), ['landed', 'overtaken'])
  assert.is(git(first.repo, 'status', '--porcelain'), '')
})

test('the files follow where the git folder is kept apart, or the merge is refused', async () => {
  const outer = makeRepo()
  git(outer, '-c', 'protocol.file.allow=always', 'submodule', 'add', '-q', makeRepo(), 'lib')
  const separate = makeRepo()
  git(separate, 'init', '-q', '--separate-git-dir', join(tempFolder(), 'store'))
  for (const repo of [join(outer, 'lib'), separate]) {
    await merge(await worktreeWith({ 'b.txt': 'b' }, repo))
    assert.equal([read(repo, 'b.txt'), git(repo, 'status', '--porcelain')], ['b', ''])
  }
  const linked = join(tempFolder(), 'linked')
  git(separate, 'worktree', 'add', '-q', '--detach', linked)
  const fromLinked = { ...describeWorktree(linked), branch: 'baton/linked' }
  await value(Git.createWorktree(fromLinked, { resetBranch: true }, signal))
  assert.is(
    await refusal(preparing({ ...fromLinked, path: writeFiles(fromLinked.path, { c: 'c' }) })),
    'checkout',
  )
})

test.run()
