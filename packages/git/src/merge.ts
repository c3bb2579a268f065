// Works out a merge into one of the user's branches, and makes its commit. No branch moves here.
import { findObstacle, type Blocked, type BranchMove } from './checkout.js'
import type { Repositories } from './clones.js'
import { linesOf, withGit, type Git } from './command.js'
import { commitAsUser, isAncestor, pinCommit, treeOf } from './commits.js'
import type { GitTask } from './error.js'
import type { BranchTip } from './repository.js'
import { mergeTrees, snapshotOfTree, type MergedTree } from './three-way.js'
import type { Work } from './work.js'

/** One commit that brings the changes of `snapshot` to a branch. */
interface PreparedMerge extends BranchMove {
  readonly snapshot: string
}

export interface MergeRequest {
  readonly work: Work
  /** From `findBranch`. Refresh a clone before asking for it. */
  readonly target: BranchTip
  /** The merges that were prepared from the same worktree before, oldest first, landed or not. */
  readonly earlierMerges: readonly PreparedMerge[]
}

/** Whether `tip` has the merge's commit. An amended or rebased one is known by its author and time. */
const hasLanded = async (git: Git, merge: PreparedMerge, tip: string): Promise<boolean> => {
  const { commit, parent } = merge
  if (await isAncestor(git, commit, tip)) return true
  if (await git.outputOrNull(['for-each-ref', '--count=1', '--contains', commit, 'refs/heads']))
    return false
  const authorships = async (...range: readonly string[]): Promise<readonly string[]> =>
    linesOf((await git.outputOrNull(['log', '--format=%at %ae', ...range])) ?? '')
  const [own] = await authorships('-1', commit)
  return own !== undefined && (await authorships(parent ? `${parent}..${tip}` : tip)).includes(own)
}

const lastLandedSnapshot = async (
  git: Git,
  merges: readonly PreparedMerge[],
  tip: string,
): Promise<string | null> => {
  for (const merge of merges.toReversed())
    if (await hasLanded(git, merge, tip)) return merge.snapshot
  return null
}

/** The merge bases are the work's base, what was last merged, and whatever the worktree itself pulled in. */
const trialMerge = async (git: Git, request: MergeRequest): Promise<MergedTree> => {
  const { base, snapshot } = request.work
  const { tip } = request.target
  const pulledIn = tip && (await git.outputOrNull(['merge-base', tip, snapshot]))
  const lastMerged = tip && (await lastLandedSnapshot(git, request.earlierMerges, tip))
  return mergeTrees(git, [base, lastMerged, pulledIn], snapshot, tip ?? base)
}

export type MergePreparation =
  | { readonly type: 'prepared'; readonly merge: PreparedMerge }
  | { readonly type: 'conflict'; readonly files: readonly string[] }
  /** The branch has all of the work's changes already. */
  | { readonly type: 'nothing_new' }
  /** Its `message` does not name the files. */
  | Blocked

/** Makes and pins the commit that `landMerge` will move the branch to, in the user's name. */
export const prepareMerge = (
  repos: Repositories,
  request: MergeRequest & { readonly message: string },
  signal: AbortSignal,
): GitTask<MergePreparation> =>
  withGit<MergePreparation>(request.work.repo, signal, async (git) => {
    const { repo, base, snapshot, refFolder } = request.work
    const { branch, tip: parent } = request.target
    const { tree, conflicts } = await trialMerge(git, request)
    if (conflicts.length > 0) return { type: 'conflict', files: conflicts }
    if (tree === (await treeOf(git, parent ?? base))) return { type: 'nothing_new' }
    const commit = await commitAsUser(git, tree, [parent], request.message)
    const merge = { branch, parent, commit, snapshot }
    const obstacle = repos.isClone(repo) ? null : await findObstacle(git, merge)
    if (obstacle) return obstacle
    await pinCommit(git, `${refFolder}/merge`, commit)
    return { type: 'prepared', merge }
  })

type ConflictSnapshot =
  | { readonly type: 'no_conflict' }
  | {
      readonly type: 'conflict'
      /** The target's tip, which is the work's new base. */
      readonly base: string
      /** The work with the target merged in, and markers in `files`. */
      readonly snapshot: string
      readonly files: readonly string[]
    }

/** Merges the target into the work, for someone to resolve the conflicts. `restoreWorktree` writes the files. */
export const snapshotConflicts = (
  request: MergeRequest,
  signal: AbortSignal,
): GitTask<ConflictSnapshot> =>
  withGit<ConflictSnapshot>(request.work.repo, signal, async (git) => {
    const { work, target } = request
    const { tree, conflicts } = await trialMerge(git, request)
    if (!target.tip || conflicts.length === 0) return { type: 'no_conflict' }
    const snapshot = await snapshotOfTree(git, work.snapshot, tree, `${work.refFolder}/conflicts`)
    const base = await pinCommit(git, `${work.refFolder}/base`, target.tip)
    return { type: 'conflict', base, snapshot, files: conflicts }
  })
