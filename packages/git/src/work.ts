// Collects the files that a merge or a push would take, and refuses those that neither should.
import { withGit, type Git } from './command.js'
import { commitOf, currentBranch, pinCommit, tipOf, treeOf } from './commits.js'
import { undecidedFiles, type HandedConflicts } from './conflicts.js'
import { Refusal, type GitTask } from './error.js'
import { findMarkers } from './markers.js'
import { baseOf, type Lineage } from './merge-base.js'
import { unmergedInIndex, unmergedInSnapshot, unmergedPaths } from './merge-state.js'
import { editedSubmodules } from './nested.js'
import { restore } from './restore.js'
import { snapshotWithBranch } from './three-way.js'
import { commitFiles } from './worktree-files.js'
import { gitInWorktree, isLinked, type Worktree } from './worktree.js'
import type { PreparedMerge } from './earlier-merges.js'

/** A worktree and its past. `path` is null for work that has never had a folder here. */
export interface WorkSource extends Omit<Worktree, 'path'>, Lineage {
  readonly path: string | null
  /** The branch that the work is for. */
  readonly baseBranch: string | null
  readonly conflicts: HandedConflicts | null
  /** The commits that are made of it for the user name this task. */
  readonly taskId?: string
  /** The latest of `merges` that was made on a forge. The local branch has it only after a pull. */
  readonly forgeMerge?: PreparedMerge | null
}

/** `snapshot` has all the files, committed or not, and `branch` is the one that they are on. */
export interface Work extends WorkSource {
  readonly snapshot: string
}

export interface Expectations {
  /** The branch that the folder must be on: `HEAD` for a detached one, and null for the work's own. */
  readonly from: string | null
  /** The tree that the files must be, or null for any. */
  readonly expectTree: string | null
  /** Takes conflicts that have no markers, and lines that may only look like markers, as they are. */
  readonly anyway: boolean
}

/** The tips of the branch that the work is for, and of its upstream. */
export const baseTips = async (
  git: Git,
  { baseBranch }: WorkSource,
): Promise<readonly string[]> => {
  const tip = baseBranch && (await tipOf(git, baseBranch))
  const upstream = tip && (await commitOf(git, `${baseBranch}@{upstream}`))
  return [tip, upstream].flatMap((commit) => commit || [])
}

const snapshotFolder = async (
  worktree: Worktree,
  from: string | null,
  signal: AbortSignal,
): Promise<Pick<Work, 'branch' | 'snapshot'>> => {
  const branch = await currentBranch(gitInWorktree(worktree.path, signal))
  const [found, expected] = [branch ?? 'HEAD', from ?? worktree.branch]
  const detail = `The task's worktree is on ${branch ?? 'a detached HEAD'}, not on ${expected}. Switch it back, or confirm that ${found} is the work that you mean.`
  if (found !== expected) throw new Refusal('task_branch', detail, { branch: found })
  await restore(worktree, signal)
  const { snapshot, skipped } = await commitFiles(worktree, 'offered', signal)
  if (skipped)
    throw new Refusal('unreadable', `git cannot read all of the task's files. ${skipped}`)
  return { branch, snapshot }
}

const recordedFiles = async (git: Git, source: WorkSource): Promise<Pick<Work, 'snapshot'>> => {
  if (!source.snapshot || !(await commitOf(git, source.snapshot)))
    throw new Refusal('nothing_new', `${source.repo} has no snapshot of the task's files.`)
  const snapshot = await snapshotWithBranch(
    git,
    source.path ? source.branch : null,
    source.snapshot,
  )
  return { snapshot: await pinCommit(git, `${source.refFolder}/offered`, snapshot) }
}

const refuseIfAny = (reason: string, detail: string, files: readonly string[]): void => {
  if (files.length > 0) throw new Refusal(reason, detail, { files })
}

/** Takes a snapshot of the folder, or uses the recorded one where there is no folder. */
export const collectWork = (
  source: WorkSource,
  expected: Expectations,
  signal: AbortSignal,
): GitTask<Work> =>
  withGit(source.repo, signal, async (git) => {
    const folder =
      source.path !== null && isLinked(source.path) ? { ...source, path: source.path } : null
    const files = folder
      ? await snapshotFolder(folder, expected.from, signal)
      : await recordedFiles(git, source)
    const work = { ...source, ...files }
    if (expected.expectTree && expected.expectTree !== (await treeOf(git, work.snapshot)))
      throw new Refusal(
        'changed',
        "The task's files have changed since you looked. Look at them again.",
      )

    const base = await baseOf(git, work, work.snapshot, await baseTips(git, work))
    const unmerged = unmergedPaths(
      await (folder
        ? unmergedInIndex(gitInWorktree(folder.path, signal))
        : unmergedInSnapshot(git, work.snapshot)),
    )
    const { certain, likely } = await findMarkers(git, work, base, unmerged)
    const hasMarkers =
      "The task's files still have conflict markers. Remove them, or ask the agent to."
    refuseIfAny('markers', hasMarkers, certain)
    refuseIfAny(
      'markers',
      `${hasMarkers} If they are meant to be there, confirm that.`,
      expected.anyway ? [] : likely,
    )
    refuseIfAny(
      'unfinished',
      'Nobody has resolved some conflicts, though their files have no markers. Put the right version in the worktree and run "git add" on it, or ask the agent to.',
      expected.anyway ? [] : await undecidedFiles(git, work, unmerged, source.snapshot),
    )
    refuseIfAny(
      'submodule',
      "The task has changed files in a submodule, which is another repository. Commit and push them in the submodule's folder in the worktree first, or undo them.",
      await editedSubmodules(git, base, work.snapshot),
    )
    return work
  })
