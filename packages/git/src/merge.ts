// Works out a merge into one of the user's branches, and makes its commit. No branch moves here.
import { changedPaths } from './changes.js'
import type { Repositories } from './clones.js'
import { withGit, type Git } from './command.js'
import { commitAsUser, pinCommit, treeOf } from './commits.js'
import type { PreparedMerge } from './earlier-merges.js'
import { Refusal, type GitTask } from './error.js'
import { checkCanLand } from './land.js'
import { trialMerge } from './merge-base.js'
import type { BranchTip } from './repository.js'
import { undoneFiles } from './undoing.js'
import type { Work } from './work.js'
import { withTrailer } from './trailer.js'

export interface MergeRequest {
  readonly work: Work
  /** From `findBranch`. Refresh a clone before asking for it. */
  readonly target: BranchTip
  readonly message: string
  /** Merges files that undo changes of the target. */
  readonly anyway: boolean
}

/** The target's files with the work merged in. It refuses a merge that should not be made. */
export const mergedTree = async (git: Git, request: MergeRequest): Promise<string> => {
  const { work, anyway } = request
  const { snapshot } = work
  const { branch, tip: parent } = request.target
  const { base, tree, conflicts } = await trialMerge(git, work, snapshot, parent)
  if (conflicts.length > 0) {
    const detail = `The task's changes conflict with ${branch}. An agent can resolve that.`
    throw new Refusal('conflict', detail, { files: conflicts })
  }
  if (tree === (await treeOf(git, parent ?? base))) {
    const last = work.merges.at(-1)?.commit.slice(0, 8)
    const detail = `${branch} has had all of the task's changes${last ? `, last in ${last}` : ''}.`
    throw new Refusal('nothing_new', detail)
  }
  const undone = anyway
    ? []
    : await undoneFiles(git, work, base, await changedPaths(git, parent ?? base, tree))
  if (undone.length > 0) {
    const detail = `The merge would undo changes that ${branch} has had since the task began. Put them back in the task's files, or confirm that you mean to undo them.`
    throw new Refusal('undoes', detail, { files: undone })
  }
  return tree
}

/** Makes and pins the commit that `landMerge` will move the branch to, in the user's name. */
export const prepareMerge = (
  repos: Repositories,
  request: MergeRequest,
  signal: AbortSignal,
): GitTask<PreparedMerge> =>
  withGit(request.work.repo, signal, async (git) => {
    const { work, message } = request
    const { repo, snapshot, refFolder } = work
    const { branch, tip: parent } = request.target
    const tree = await mergedTree(git, request)
    const commit = await commitAsUser(git, tree, [parent], withTrailer(message, work.taskId))
    const merge = { branch, parent, commit, snapshot }
    if (!repos.isClone(repo)) await checkCanLand(git, merge)
    await pinCommit(git, `${refFolder}/merge`, commit)
    return merge
  })
