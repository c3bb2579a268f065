// Works out a merge into one of the user's branches, and makes its commit. No branch moves here.
import { checkCanMove, type BranchMove } from './checkout.js'
import type { Repositories } from './clones.js'
import { linesOf, withGit, type Git } from './command.js'
import { commitAsUser, isAncestor, pinCommit, treeOf } from './commits.js'
import { Refusal, type GitTask } from './error.js'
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

/** Makes and pins the commit that `landMerge` will move the branch to, in the user's name. */
export const prepareMerge = (
  repos: Repositories,
  request: MergeRequest & { readonly message: string },
  signal: AbortSignal,
): GitTask<PreparedMerge> =>
  withGit(request.work.repo, signal, async (git) => {
    const { repo, base, snapshot, refFolder } = request.work
    const { branch, tip: parent } = request.target
    const { tree, conflicts: files } = await trialMerge(git, request)
    if (files.length > 0) {
      const detail = `The task's changes conflict with ${branch}. An agent can resolve that.`
      throw new Refusal('conflict', detail, { files })
    }
    if (tree === (await treeOf(git, parent ?? base))) {
      const last = request.earlierMerges.at(-1)?.commit.slice(0, 8)
      const detail = `${branch} has had all of the task's changes${last ? `, last in ${last}` : ''}.`
      throw new Refusal('nothing_new', detail)
    }
    const commit = await commitAsUser(git, tree, [parent], request.message)
    const merge = { branch, parent, commit, snapshot }
    if (!repos.isClone(repo)) await checkCanMove(git, merge)
    await pinCommit(git, `${refFolder}/merge`, commit)
    return merge
  })

/** `snapshot` is the work with the target's tip, `commit`, merged in, and markers in `conflicts`. */
type Conflicted = Record<'commit' | 'snapshot', string> & Pick<MergedTree, 'conflicts'>

/** Merges the target into the work, for someone to resolve the conflicts. `restoreWorktree` writes the files. */
export const snapshotConflicts = (
  request: MergeRequest,
  signal: AbortSignal,
): GitTask<Conflicted> =>
  withGit(request.work.repo, signal, async (git) => {
    const { work, target } = request
    const { tree, conflicts } = await trialMerge(git, request)
    if (!target.tip || conflicts.length === 0)
      throw new Refusal('no_conflict', `The task has no conflict with ${target.branch}. Merge it.`)
    const snapshot = await snapshotOfTree(git, work.snapshot, tree, `${work.refFolder}/conflicts`)
    const commit = await pinCommit(git, `${work.refFolder}/base`, target.tip)
    return { commit, snapshot, conflicts }
  })
