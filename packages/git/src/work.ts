// Collects the files that a merge or a push would take.
import { withGit, type Git } from './command.js'
import { commitOf, currentBranch } from './commits.js'
import { Refusal, type GitTask } from './error.js'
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

const refuseMarkers = async (git: Git, work: Work): Promise<Work> => {
  const flags = ['-r', '-z', '--name-only', '--diff-filter=d', `-G${CONFLICT_MARKER}`]
  const files = await git.list(['diff-tree', ...flags, work.base, work.snapshot])
  if (files.length === 0) return work
  const detail = "The task's files still have conflict markers. Remove them, or ask the agent to."
  throw new Refusal('markers', detail, { files })
}

/**
 * Takes a snapshot of the folder, or uses the recorded one where there is no folder. The folder must
 * be on `expectedBranch`: `HEAD` for a detached one, and null for the worktree's own branch.
 */
export const collectWork = (
  source: WorkSource,
  expectedBranch: string | null,
  signal: AbortSignal,
): GitTask<Work> =>
  withGit(source.repo, signal, async (git) => {
    const worktree = source.path === null ? null : { ...source, path: source.path }
    if (worktree && isLinked(worktree.path)) {
      const branch = await currentBranch(gitInWorktree(worktree.path, signal))
      const [found, expected] = [branch ?? 'HEAD', expectedBranch ?? worktree.branch]
      const detail = `The task's worktree is on ${branch ?? 'a detached HEAD'}, not on ${expected}. Switch it back, or confirm that ${found} is the work that you mean.`
      if (found !== expected) throw new Refusal('task_branch', detail, { branch: found })
      const snapshot = await restoreAndCommit(worktree, 'offered', signal)
      return refuseMarkers(git, { ...source, branch, snapshot })
    }
    const snapshot = worktree ? await snapshotWithBranch(git, worktree) : source.snapshot
    if (!snapshot || !(await commitOf(git, snapshot)))
      throw new Refusal('nothing_new', `${source.repo} has no snapshot of the task's files.`)
    return refuseMarkers(git, { ...source, snapshot })
  })
