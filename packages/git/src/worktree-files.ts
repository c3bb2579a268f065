// Reads a worktree's files into a commit, and writes a commit's files into it.
import { rename, rm, stat, writeFile } from 'node:fs/promises'
import type { Git } from './command.js'
import { commitOf, commitTree, pinCommit } from './commits.js'
import { applyOutsideSparse, trackIgnoredFiles } from './hidden-files.js'
import { applyMergeState, mergeHeadOf, snapshotMessage, unmergedInIndex } from './merge-state.js'
import { withReplacedCommits } from './replaced-commits.js'
import { isIndexReadable, readHead, stageAll, withTemporaryIndex } from './staging.js'
import type { Origin, StagedFiles } from './staging.js'
import { addLocalSnapshot, gitInWorktree, inGitDir, type Worktree } from './worktree.js'

/** Marks an index that was written in the same second as the files. */
const FRESH_INDEX = 'baton-fresh-index'

/** The tracked and untracked files as they are now. */
export const readFiles = (git: Git, origin: Origin): Promise<StagedFiles> =>
  withTemporaryIndex(git, (staging, index) => stageAll(staging, index, origin))

/** Makes the tracked and untracked files, and any merge under way, those of a snapshot. Ignored files stay. */
export const setFiles = async (git: Git, origin: Origin, snapshot: string): Promise<void> => {
  await withTemporaryIndex(git, async (staging, index) => {
    await stageAll(staging, index, origin)
    await staging.output(['read-tree', '--reset', '-u', snapshot])
    await applyOutsideSparse(git, staging, snapshot)
  })
  await trackIgnoredFiles(git, snapshot)
  await applyMergeState(git, snapshot)
}

/** Gives a worktree that has no index one for its HEAD. The index appears whole or not at all. */
export const createIndex = (worktree: Git, { checkOut }: { checkOut: boolean }): Promise<void> =>
  withTemporaryIndex(worktree, async (git, index) => {
    await (checkOut ? git.output(['read-tree', '--reset', '-u', 'HEAD']) : readHead(git))
    await rename(index, inGitDir(git.cwd, 'index'))
    await writeFile(inGitDir(git.cwd, FRESH_INDEX), '')
  })

/** Moves HEAD's branch to a commit, with an index to match, and leaves the files. It mends a damaged index. */
export const resetIndex = async (git: Git, commit: string): Promise<void> => {
  if (!(await isIndexReadable(git))) await createIndex(git, { checkOut: false })
  await git.output(['reset', '--quiet', commit])
}

/** git rereads every file that is as new as the index. Writing the index a second later ends that. */
export const refreshFreshIndex = async (git: Git): Promise<void> => {
  const mark = inGitDir(git.cwd, FRESH_INDEX)
  const info = await stat(mark).catch(() => null)
  if (!info || Date.now() - info.mtimeMs < 1000) return
  await git.run(['update-index', '-q', '--refresh'])
  await rm(mark, { force: true })
}

/**
 * Commits the files under `refs/baton/<refFolder>/<label>-<id>`, with HEAD as the parent, and moves
 * no branch. Where nothing has changed since the recorded snapshot, it gives that one. `replaces`
 * names the tips that an earlier rewind has left behind.
 */
export const commitFiles = async (
  worktree: Worktree,
  label: string,
  signal: AbortSignal,
  replaces: readonly string[] = [],
): Promise<StagedFiles & { readonly snapshot: string }> => {
  const { path, refFolder, snapshot: previous } = worktree
  const git = gitInWorktree(path, signal)
  await refreshFreshIndex(git)
  const reading = readFiles(git, worktree)
  const [files, ids] = await Promise.all([
    reading,
    previous &&
      git.outputOrNull(['rev-parse', 'HEAD^{commit}', `${previous}^{tree}`, `${previous}^@`]),
    // If the other command fails first, this one must still end and remove its index.
  ]).finally(() => reading)
  const [knownHead, ...was] = ids?.split('\n') ?? []
  const mergeHead = mergeHeadOf(git)
  const head = knownHead ?? (await commitOf(git, 'HEAD'))
  if (previous && !mergeHead && was.join() === `${files.tree},${head}`)
    return { ...files, snapshot: previous }
  const name = `${refFolder}/${label}`
  const message = snapshotMessage(name, mergeHead ? await unmergedInIndex(git) : [])
  const commit = await commitTree(
    git,
    files.tree,
    [head, mergeHead],
    withReplacedCommits(message, replaces),
  )
  addLocalSnapshot(path, commit)
  return { ...files, snapshot: await pinCommit(git, name, commit) }
}
