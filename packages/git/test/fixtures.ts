import { spawnSync } from 'node:child_process'
import { join } from 'node:path'
import { git, makeRepo, tempFolder, writeFiles } from '@baton/testkit/scratch'
import * as assert from 'uvu/assert'
import * as Git from '../src/index.js'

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
  start: git(repo, 'rev-parse', 'HEAD'),
  baseBranch: 'main',
  merges: [],
  conflicts: null,
})

/** A new worktree, with `files` written in it. */
export const worktreeWith = async (files = {}, repo = makeRepo({ 'a.txt': 'a\n' })) => {
  const worktree = describeWorktree(repo)
  await value(Git.createWorktree(worktree, { resetBranch: true }, signal))
  writeFiles(worktree.path, files)
  return worktree
}

export const collecting = (worktree, expected) =>
  Git.collectWork(worktree, { from: null, expectTree: null, anyway: false, ...expected }, signal)

export const workIn = (worktree) => value(collecting(worktree))

export const repos = Git.repositoriesIn(tempFolder())

/** Makes an operation that takes a merge request, and fails as collecting the work does. */
const withRequest = (worktree, options, operation) => async () => {
  const work = await collecting(worktree, options)()
  if (work.left) return work
  const target = await value(Git.findBranch(worktree.repo, 'main', signal))
  return operation({ work: work.right, target, message: 'Merge it', anyway: false, ...options })()
}

export const preparing = (worktree, options) =>
  withRequest(worktree, options, (request) =>
    Git.prepareMerge(options?.repos ?? repos, request, signal),
  )

export const prepare = (...args) => value(preparing(...args))

export const land = ({ repo }, merge) => Git.landMerge(repos, repo, merge, signal)

/** Merges the work, and gives the worktree as it is then on record. */
export const merge = async (worktree, options) => {
  const prepared = await prepare(worktree, options)
  await value(land(worktree, prepared))
  return { ...worktree, snapshot: prepared.snapshot, merges: [...worktree.merges, prepared] }
}

export const bringingIn = (worktree) =>
  withRequest(worktree, {}, (request) => Git.snapshotConflicts(request, signal))

/** Puts the worktree in the middle of a merge of main, as "Have an agent resolve it" does. */
export const bringIn = async (worktree) => {
  const { snapshot, conflicts: files } = await value(bringingIn(worktree))
  const recorded = { ...worktree, snapshot, conflicts: { files, snapshot, completed: false } }
  await value(Git.restoreWorktree(recorded, signal))
  return recorded
}

/** Takes the snapshot that ends a turn. */
export const endTurn = async (worktree, { completed = false } = {}) => ({
  ...worktree,
  snapshot: await value(Git.takeSnapshot(worktree, 'turn', signal)),
  conflicts: worktree.conflicts && { ...worktree.conflicts, completed },
})

export const diffOf = (worktree, request = {}) => value(Git.readDiff(worktree, request, signal))

export const pathsIn = async (...args) => (await diffOf(...args)).files.map(({ path }) => path)

export const filesOf = (repo, commit = 'main') =>
  git(repo, 'ls-tree', '-r', '--name-only', '-z', commit).split('\0').filter(Boolean)

/** Runs a shell script as an agent would, whether or not its commands succeed. */
export const sh = (cwd, script) => {
  const identity = {
    GIT_AUTHOR_NAME: 'Agent',
    GIT_AUTHOR_EMAIL: 'agent@localhost',
    GIT_COMMITTER_NAME: 'Agent',
    GIT_COMMITTER_EMAIL: 'agent@localhost',
  }
  spawnSync('sh', ['-c', script], { cwd, env: { ...process.env, ...identity, GIT_EDITOR: 'true' } })
}

/** Runs an operation that must be refused, and gives the reason, with any files or branch. */
export const refusal = async (operation) => {
  const { kind, reason, files = [], branch = [] } = await error(operation)
  assert.is(kind, 'conflict')
  return [reason, files, branch].flat().join(' ')
}
