// Brings a branch into a piece of work. No folder is touched: `restoreWorktree` does that afterwards.
import { linesOf, withGit, type Git } from './command.js'
import {
  alreadyCommitted,
  commitAsUser,
  commitTree,
  isAncestor,
  parentsOf,
  pinCommit,
  treeOf,
} from './commits.js'
import { Refusal, type GitTask } from './error.js'
import { trialMerge } from './merge-base.js'
import { snapshotMessage } from './merge-state.js'
import type { MergeRequest } from './merge.js'
import type { MergedTree } from './three-way.js'
import { withTrailer } from './trailer.js'

const COMMITS_NAMED = 20

/** `snapshot` is the work with the target's tip, `commit`, merged in. */
type Updated = Record<'commit' | 'snapshot', string> & Pick<MergedTree, 'conflicts'>

const commitOwnFiles = async (git: Git, { work, message }: MergeRequest): Promise<string> => {
  const [tree, parents] = [await treeOf(git, work.snapshot), await parentsOf(git, work.snapshot)]
  return (
    (await alreadyCommitted(git, tree, parents)) ??
    commitAsUser(git, tree, parents, withTrailer(message, work.taskId))
  )
}

/** With conflicts, git has the merge under way. Work with no commit of its own simply moves onto the tip. */
const headsAfter = async (
  git: Git,
  request: MergeRequest,
  tip: string,
  { tree, conflicts }: MergedTree,
): Promise<readonly string[]> => {
  if (conflicts.length > 0) return [await commitOwnFiles(git, request), tip]
  const [head, mergeHead] = await parentsOf(git, request.work.snapshot)
  if (head && !mergeHead && (await isAncestor(git, head, tip))) return [tip]
  const parents = [await commitOwnFiles(git, request), tip]
  return [
    await commitAsUser(
      git,
      tree,
      parents,
      withTrailer(`Merge branch '${request.target.branch}'`, request.work.taskId),
    ),
  ]
}

const snapshotMerged = async (
  git: Git,
  request: MergeRequest,
  tip: string,
  merged: MergedTree,
): Promise<Updated> => {
  const { tree, conflicts, unmerged } = merged
  const name = `${request.work.refFolder}/${conflicts.length > 0 ? 'conflicts' : 'updated'}`
  const heads = await headsAfter(git, request, tip, merged)
  const snapshot = await commitTree(git, tree, heads, snapshotMessage(name, unmerged))
  return { commit: tip, snapshot: await pinCommit(git, name, snapshot), conflicts }
}

/**
 * Commits the work, and begins to merge the target into it, for someone to resolve the conflicts.
 * git can finish or abort that merge like any other.
 */
export const snapshotConflicts = (request: MergeRequest, signal: AbortSignal): GitTask<Updated> =>
  withGit(request.work.repo, signal, async (git) => {
    const { work, target } = request
    const merged = await trialMerge(git, work, work.snapshot, target.tip)
    if (!target.tip || merged.conflicts.length === 0)
      throw new Refusal('no_conflict', `The task has no conflict with ${target.branch}. Merge it.`)
    return snapshotMerged(git, request, target.tip, merged)
  })

/** Null if the work has all of the target. `commits` has a line for each of the latest that came. */
export const snapshotUpdate = (
  request: MergeRequest,
  signal: AbortSignal,
): GitTask<(Updated & { readonly commits: readonly string[] }) | null> =>
  withGit(request.work.repo, signal, async (git) => {
    const {
      work,
      target: { tip },
    } = request
    if (!tip || (await isAncestor(git, tip, work.snapshot))) return null
    const merged = await trialMerge(git, work, work.snapshot, tip)
    const log = [
      'log',
      `--max-count=${COMMITS_NAMED}`,
      '--format=%h %<(200,trunc)%s',
      tip,
      `^${work.snapshot}`,
      '--',
    ]
    const commits = linesOf(await git.output(log)).map((line) => line.trimEnd())
    return { ...(await snapshotMerged(git, request, tip, merged)), commits }
  })
