import { join } from 'node:path'
import { git, makeRepo, tempFolder, writeFiles } from '@baton/testkit/scratch'
import * as assert from 'uvu/assert'
import { collectWork, createWorktree, findBranch, prepareMerge } from '../src/index.js'

// The git that is under test reads no configuration of this machine.
Object.assign(process.env, { GIT_CONFIG_GLOBAL: '/dev/null', GIT_CONFIG_NOSYSTEM: '1' })

export const signal = new AbortController().signal

/** Runs an operation that must succeed. */
export const value = async (operation) => {
  const result = await operation()
  assert.is(result.left, undefined, result.left?.detail)
  return result.right
}

/** Runs an operation that must fail. */
export const error = async (operation) => {
  const result = await operation()
  assert.ok(result.left, 'The operation succeeded.')
  return result.left
}

export const commit = (repo, files, message = 'More') => {
  git(writeFiles(repo, files), 'add', '-A')
  git(repo, 'commit', '-q', '-m', message)
  return git(repo, 'rev-parse', 'HEAD')
}

export const bareCopy = (repo) => {
  const path = join(tempFolder(), 'origin.git')
  git(repo, 'clone', '-q', '--bare', '.', path)
  return path
}

export const describeWorktree = (repo) => ({
  repo,
  path: join(tempFolder(), 'work'),
  branch: 'baton/work',
  base: git(repo, 'rev-parse', 'HEAD'),
  snapshot: null,
  refFolder: 'id',
})

/** A new worktree, with `files` written in it. */
export const worktreeWith = async (files = {}, repo = makeRepo({ 'a.txt': 'a\n' })) => {
  const worktree = describeWorktree(repo)
  await value(createWorktree(worktree, { resetBranch: true }, signal))
  writeFiles(worktree.path, files)
  return worktree
}

export const workIn = async (worktree) => value(collectWork(worktree, null, signal))

export const mergeRequest = async (worktree, earlierMerges = []) => ({
  work: await workIn(worktree),
  target: await value(findBranch(worktree.repo, 'main', signal)),
  earlierMerges,
  message: 'Merge it',
})

export const preparing = (repos, worktree, earlierMerges) => async () =>
  prepareMerge(repos, await mergeRequest(worktree, earlierMerges), signal)()

export const prepare = (...args) => value(preparing(...args))

/** Runs an operation that must be refused, and gives the reason, with any files or branch. */
export const refusal = async (operation) => {
  const { kind, reason, files = [], branch = [] } = await error(operation)
  assert.is(kind, 'conflict')
  return [reason, files, branch].flat().join(' ')
}
