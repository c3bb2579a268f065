// Collects the files that a merge or a push would take.
import { withGit, type Git } from './command.js'
import { commitOf, currentBranch } from './commits.js'
import type { GitTask } from './error.js'
import { restoreAndCommit } from './snapshot.js'
import { snapshotWithBranch } from './three-way.js'
import { gitInWorktree, isLinked, type Worktree } from './worktree.js'

/** Baton's merges label each side with a commit id, which tells their markers from any others. */
const CONFLICT_MARKER = '^<<<<<<< [0-9a-f]{40}'

/** A `Worktree`, or what is recorded of work that has never had a folder here, with a null `path`. */
type WorkSource = Omit<Worktree, 'path'> & { readonly path: string | null }

/** `snapshot` has all the files, committed or not, and `branch` is the one that they are on. */
export interface Work extends WorkSource {
  readonly snapshot: string
}

type CollectedWork =
  | { readonly type: 'collected'; readonly work: Work }
  /** There is no folder, and the repository does not have the snapshot. */
  | { readonly type: 'no_snapshot' }
  /** The folder is on this branch in place of the expected one. Null is a detached HEAD. */
  | { readonly type: 'other_branch'; readonly branch: string | null }
  /** These files still have markers from one of Baton's merges. */
  | { readonly type: 'conflict_markers'; readonly files: readonly string[] }

const unlessMarked = async (git: Git, work: Work): Promise<CollectedWork> => {
  const flags = ['-r', '-z', '--name-only', '--diff-filter=d', `-G${CONFLICT_MARKER}`]
  const files = await git.list(['diff-tree', ...flags, work.base, work.snapshot])
  return files.length > 0 ? { type: 'conflict_markers', files } : { type: 'collected', work }
}

/**
 * Takes a snapshot of the folder, or uses the recorded one where there is no folder. The folder must
 * be on `expectedBranch`: `HEAD` for a detached one, and null for the worktree's own branch.
 */
export const collectWork = (
  source: WorkSource,
  expectedBranch: string | null,
  signal: AbortSignal,
): GitTask<CollectedWork> =>
  withGit<CollectedWork>(source.repo, signal, async (git) => {
    const worktree = source.path === null ? null : { ...source, path: source.path }
    if (worktree && isLinked(worktree.path)) {
      const branch = await currentBranch(gitInWorktree(worktree.path, signal))
      if ((branch ?? 'HEAD') !== (expectedBranch ?? worktree.branch))
        return { type: 'other_branch', branch }
      const snapshot = await restoreAndCommit(worktree, 'offered', signal)
      return unlessMarked(git, { ...source, branch, snapshot })
    }
    const snapshot = worktree ? await snapshotWithBranch(git, worktree) : source.snapshot
    return snapshot && (await commitOf(git, snapshot))
      ? unlessMarked(git, { ...source, snapshot })
      : { type: 'no_snapshot' }
  })
