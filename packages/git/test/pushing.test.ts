// A push follows the repository's own rules: its remotes, hooks, signatures and LFS.
import { execFileSync } from 'node:child_process'
import { chmodSync, readdirSync } from 'node:fs'
import { join } from 'node:path'
import { git, makeRepo, read, tempFolder, writeFiles } from '@baton/testkit/scratch'
import { test } from 'uvu'
import * as assert from 'uvu/assert'
import * as Git from '../src/index.js'
import {
  bareCopy,
  commit,
  error,
  merge,
  pathsIn,
  preparing,
  refusal,
  sh,
  signal,
  value,
  workIn,
  worktreeWith,
} from './fixtures.js'

const withOrigin = async (files = { 'b.txt': 'b' }, repo = makeRepo()) => {
  const origin = bareCopy(repo)
  git(repo, 'remote', 'add', 'origin', `file://${origin}`)
  return { ...(await worktreeWith(files, repo)), origin }
}

const committing = (worktree, options) => async () =>
  Git.commitWork(
    { ...(await workIn(worktree)), ...options?.work },
    { message: 'Add b', lastPushed: null, ...options },
    signal,
  )()

const pushing = (worktree, options) => async () => {
  const tip = await committing(worktree, options)()
  return tip.left
    ? tip
    : Git.pushBranch(worktree, { remote: 'origin', ...tip.right, ...options }, signal)()
}

const addHook = (repo, path, script) =>
  chmodSync(join(writeFiles(repo, { [path]: `#!/bin/sh\n${script}\n` }), path), 0o755)

test('the remote is the one asked for, else the one that git push would take, else origin, else the first', async () => {
  const repo = makeRepo()
  const choose = (asked = null) =>
    value(Git.chooseRemote(repo, { asked, branch: 'work', baseBranch: 'main' }, signal))
  assert.is(await choose(), null)
  const settings = [
    null,
    null,
    'branch.main.remote',
    'branch.work.remote',
    'remote.pushDefault',
    'branch.main.pushRemote',
    'branch.work.pushRemote',
  ]
  for (const [index, key] of settings.entries()) {
    const name = index === 1 ? 'origin' : `remote-${index}`
    git(repo, 'remote', 'add', name, tempFolder())
    if (key) git(repo, 'config', key, name)
    assert.is(await choose(), name)
  }
  assert.equal([await choose('origin'), await choose('none')], ['origin', null])
})

test('work is committed to its branch, and pushed to where the remote maps that branch', async () => {
  const worktree = await withOrigin({})
  const { repo, path, origin } = worktree
  assert.is(await refusal(committing(worktree)), 'nothing_new')
  writeFiles(path, { 'b.txt': 'b' })
  assert.is(await refusal(committing(worktree, { work: { branch: null } })), 'task_branch')
  assert.is(await refusal(committing(worktree, { work: { path: null } })), 'checkout')
  const { commit } = await value(committing(worktree))
  assert.equal(
    [git(path, 'status', '--porcelain'), (await value(committing(worktree))).commit],
    ['', commit],
  )
  assert.match(
    (await error(pushing(worktree, { remote: 'none' }))).detail,
    /^git could not push to none: /,
  )
  git(repo, 'config', 'remote.origin.push', 'refs/heads/*:refs/heads/me/*')
  await value(pushing(worktree))
  assert.is(git(origin, 'rev-parse', 'me/baton/work'), commit)
  git(repo, 'config', 'remote.origin.push', 'HEAD:refs/for/main')
  await value(pushing(worktree))
  assert.is(git(origin, 'rev-parse', 'refs/for/main'), commit)
  assert.not((await value(Git.readStanding(worktree, commit, signal))).unpushed)
  writeFiles(path, { 'c.txt': 'c' })
  assert.ok((await value(Git.readStanding(worktree, commit, signal))).unpushed)
})

test('a push never forces, even where the remote is set to', async () => {
  const worktree = await withOrigin()
  git(worktree.repo, 'config', 'remote.origin.push', '+refs/heads/*:refs/heads/*')
  const theirs = commit(worktree.repo, { 'theirs.txt': 't' })
  git(worktree.repo, 'push', '-q', 'origin', 'main:baton/work')
  assert.match((await error(pushing(worktree))).detail, 'rejected')
  assert.is(git(worktree.origin, 'rev-parse', 'baton/work'), theirs)
})

for (const hook of ['pre-commit', 'commit-msg', 'pre-push'])
  test(`a ${hook} hook sees the task's files and can refuse, and noVerify skips it`, async () => {
    const worktree = await withOrigin({ 'b.txt': 'a secret' })
    addHook(worktree.repo, `.git/hooks/${hook}`, 'echo "Found $(cat b.txt)"; exit 1')
    const { reason, detail } = await error(pushing(worktree))
    assert.equal(
      [reason, detail.startsWith(`The ${hook} hook refused. Found a secret`)],
      ['hook', true],
      detail,
    )
    assert.is(git(worktree.origin, 'branch', '--list', 'baton/*'), '')
    await value(pushing(worktree, { noVerify: true }))
    assert.is(git(worktree.origin, 'show', 'baton/work:b.txt'), 'a secret')
  })

test("hooks come from the user's checkout and not from the agent, may edit the message, and no snapshot runs them", async () => {
  const worktree = await withOrigin()
  git(worktree.repo, 'config', 'core.hooksPath', '.hooks')
  addHook(worktree.repo, '.hooks/commit-msg', 'echo Checked >> "$1"')
  addHook(worktree.repo, '.hooks/reference-transaction', 'grep -q refs/baton && exit 1; exit 0')
  addHook(worktree.path, '.hooks/pre-push', 'exit 1')
  await value(pushing(worktree))
  assert.is(git(worktree.origin, 'log', '-1', '--format=%B', 'baton/work'), 'Add b\nChecked')
})

test("the commits of a push and a merge are signed when the user's are, and a key that fails refuses both", async () => {
  const worktree = await withOrigin()
  const { repo, origin } = worktree
  const key = join(tempFolder(), 'key')
  sh(
    repo,
    `git config commit.gpgSign true; git config gpg.format ssh; git config user.signingKey ${key}`,
  )
  for (const operation of [pushing(worktree), preparing(worktree)])
    assert.is(await refusal(operation), 'signing')
  execFileSync('ssh-keygen', ['-q', '-t', 'ed25519', '-N', '', '-f', key])
  await value(pushing(worktree))
  await merge(worktree)
  assert.match(git(origin, 'cat-file', 'commit', 'baton/work'), /^gpgsig /m)
  assert.match(git(repo, 'cat-file', 'commit', 'main'), /^gpgsig /m)
})

test('LFS objects are pushed, with no hook too, and looking at a diff stores none', async () => {
  const repo = makeRepo({ '.gitattributes': '*.bin filter=lfs diff=lfs merge=lfs -text\n' })
  git(repo, 'lfs', 'install', '--local')
  const worktree = await withOrigin({ 'new.bin': 'a picture' }, repo)
  const objectsIn = (gitDir) =>
    readdirSync(gitDir, { recursive: true }).filter((name) => /^lfs.*[0-9a-f]{64}$/.test(name))
      .length
  assert.equal([await pathsIn(worktree), objectsIn(join(repo, '.git'))], [['new.bin'], 0])
  await value(pushing(worktree, { noVerify: true }))
  assert.is(objectsIn(worktree.origin), 1)
  await merge(worktree)
  assert.is(read(repo, 'new.bin'), 'a picture')
})

test.run()
