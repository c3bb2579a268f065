// Reads and writes a worktree's files through a temporary index, so that what is staged stays staged.
import { randomUUID } from 'node:crypto'
import { copyFile, rename, rm, stat, utimes, writeFile } from 'node:fs/promises'
import { commandError, type Git } from './command.js'
import { commitOf, commitTree, pinCommit } from './commits.js'
import { DISK_FULL } from './error.js'
import { addLocalSnapshot, copiedPaths, gitInWorktree, inGitDir } from './worktree.js'

/** Marks an index that was written in the same second as the files. */
const FRESH_INDEX = 'baton-fresh-index'

const withTemporaryIndex = async <A>(
  { cwd, signal }: Git,
  use: (git: Git, index: string) => Promise<A>,
): Promise<A> => {
  const index = inGitDir(cwd, `index.baton-${randomUUID()}`)
  const git = gitInWorktree(cwd, signal, { GIT_INDEX_FILE: index })
  return use(git, index).finally(() => rm(index, { force: true }))
}

/**
 * Starting from the worktree's own index spares hashing the files that have not changed. The copy
 * keeps the index's time, by which git knows which of its entries are too fresh to trust.
 */
const copyIndex = async (index: string, copy: string): Promise<void> => {
  const info = await stat(index).catch(() => null)
  if (!info) return
  await copyFile(index, copy)
  await utimes(copy, info.atime, Math.floor(info.mtimeMs / 1000))
}

const stageAll = async (git: Git, index: string): Promise<void> => {
  await copyIndex(inGitDir(git.cwd, 'index'), index)
  const added = await git.run(['add', '--all', '--sparse', '--ignore-errors'])
  const couldNotWrite = DISK_FULL.test(added.stderr) || added.stderr.includes('File too large')
  // Code 1 means that some path could not be added, such as a nested repository with no commit.
  if ((added.code !== 0 && added.code !== 1) || couldNotWrite)
    throw commandError('git add failed:', added)
  const input = copiedPaths(git.cwd)
  if (!input) return
  const fromInput = ['--pathspec-from-file=-', '--pathspec-file-nul']
  await git.output(['rm', '-rfq', '--cached', '--ignore-unmatch', ...fromInput], {
    env: { GIT_LITERAL_PATHSPECS: '1' },
    input,
  })
}

/** The tree of the tracked and untracked files as they are now. */
export const currentTree = (worktree: Git): Promise<string> =>
  withTemporaryIndex(worktree, async (git, index) => {
    await stageAll(git, index)
    return git.output(['write-tree'])
  })

/** Makes the tracked and untracked files those of a commit. Ignored files stay. */
export const setFiles = (worktree: Git, commit: string): Promise<void> =>
  withTemporaryIndex(worktree, async (git, index) => {
    await stageAll(git, index)
    await git.output(['read-tree', '--reset', '-u', commit])
  })

/** Gives a worktree that has no index one for its HEAD. The index appears whole or not at all. */
export const createIndex = (worktree: Git, { checkOut }: { checkOut: boolean }): Promise<void> =>
  withTemporaryIndex(worktree, async (git, index) => {
    await git.output(['read-tree', '--reset', ...(checkOut ? ['-u'] : []), 'HEAD'])
    await rename(index, inGitDir(git.cwd, 'index'))
    await writeFile(inGitDir(git.cwd, FRESH_INDEX), '')
  })

/** git rereads every file that is as new as the index. Writing the index a second later ends that. */
const refreshFreshIndex = async (git: Git): Promise<void> => {
  const mark = inGitDir(git.cwd, FRESH_INDEX)
  const info = await stat(mark).catch(() => null)
  if (!info || Date.now() - info.mtimeMs < 1000) return
  await git.run(['update-index', '-q', '--refresh'])
  await rm(mark, { force: true })
}

/**
 * Commits the files under `refs/baton/<name>-<id>`, with HEAD as the parent, and moves no branch.
 * Where neither the files nor HEAD have changed since the snapshot `previous`, it gives that one.
 */
export const commitFiles = async (
  git: Git,
  name: string,
  previous?: string | null,
): Promise<string> => {
  await refreshFreshIndex(git)
  const reading = currentTree(git)
  const [tree, ids] = await Promise.all([
    reading,
    previous &&
      git.outputOrNull(['rev-parse', 'HEAD^{commit}', `${previous}^{tree}`, `${previous}^`]),
    // If the other command fails first, this one must still end and remove its index.
  ]).finally(() => reading)
  const [knownHead, previousTree, previousHead] = ids?.split('\n') ?? []
  const head = knownHead ?? (await commitOf(git, 'HEAD'))
  if (previous && tree === previousTree && head === previousHead) return previous
  const commit = await commitTree(git, tree, [head], `Snapshot ${name}`)
  addLocalSnapshot(git.cwd, commit)
  return pinCommit(git, name, commit)
}
