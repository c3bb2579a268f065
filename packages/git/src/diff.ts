// What a piece of work has changed.
import { gitIn, linesOf, withGit, type Git } from './command.js'
import { treeOf } from './commits.js'
import { attempt, fallBackTo, Refusal, type GitTask } from './error.js'
import { withoutEdits, type HandEdit } from './hand-edits.js'
import { filesNow, withBaseChanges, withSubmoduleFiles } from './look.js'
import { trialMerge } from './merge-base.js'
import { gitlinksOf } from './nested.js'
import { filterExisting } from './packs.js'
import { listChanges, readFileDiffs } from './patches.js'
import type { ChangedFile, FileDiff, PatchChoice } from './patches.js'
import type { BranchTip } from './repository.js'
import { withScratchObjects } from './scratch.js'
import { keepSeenTree, recallTree } from './seen-trees.js'
import type { WorkSource } from './work.js'
import { readFiles } from './worktree-files.js'
import { gitInWorktree, isUpToDate, type Worktree } from './worktree.js'

const FILES_IN_SUMMARY = 10
const PATHS_IN_SUMMARY = 1000

export interface DiffRequest extends PatchChoice {
  /** Two snapshots. Without `from` it is the work's base, and without `to` its files as they are now. */
  readonly from?: string
  readonly to?: string
  /** Shows what a merge into this branch would change there. */
  readonly target?: BranchTip
  /** Edits between `from` and `to` to leave out, oldest first. With `target` they stay in. */
  readonly without?: readonly HandEdit[]
  /** The `tree` of an earlier diff, to compare with in place of `from`. */
  readonly since?: string
  /** A folder outside the repository, which keeps each `tree` that no snapshot has, for `since`. */
  readonly seenTrees?: string
}

interface Diff {
  readonly files: readonly FileDiff[]
  /** The tree of the work's files that were compared. */
  readonly tree: string
  /** The files that would conflict with `target`. */
  readonly conflicts: readonly string[]
}

/** Two trees that differ by what the work itself changed between two snapshots. */
const ownSides = async (
  git: Git,
  work: WorkSource,
  [from, to]: readonly [string, string],
  without: readonly HandEdit[],
): Promise<readonly [string, string]> =>
  withoutEdits(git, work, [await withBaseChanges(git, work, from, to), to], without)

export const chooseSides = async (
  git: Git,
  work: WorkSource,
  request: DiffRequest,
): Promise<Omit<Diff, 'files'> & { sides: readonly [string, string] }> => {
  const { from = work.base, target, without = [], since, seenTrees } = request
  const needed = [
    from,
    request.to ?? work.snapshot ?? from,
    ...without.flatMap((edit) => [edit.from, edit.to]),
  ]
  const missing = `${git.cwd} does not have this task's commits, so its changes cannot be shown.`
  if ((await filterExisting(git, needed)).length < needed.length)
    throw new Refusal('no_commits', missing)
  const to = request.to ?? (await filesNow(git, work))
  const tree = await treeOf(git, to)
  // A tree that cannot be kept costs only a later `since`.
  if (seenTrees && !request.to) await keepSeenTree(git, seenTrees, tree).catch(() => null)
  if (since) {
    await recallTree(git, seenTrees, since)
    return { tree, conflicts: [], sides: [since, to] }
  }
  if (!target) return { tree, conflicts: [], sides: await ownSides(git, work, [from, to], without) }
  const merged = await trialMerge(git, work, to, target.tip)
  return { tree, conflicts: merged.conflicts, sides: [target.tip ?? merged.base, merged.tree] }
}

/** What the work has changed, with the patches. It stores nothing in the repository. */
export const readDiff = (
  work: WorkSource,
  request: DiffRequest,
  signal: AbortSignal,
): GitTask<Diff> =>
  withGit(work.repo, signal, (repo) =>
    withScratchObjects(repo, async (git) => {
      const { sides, ...rest } = await chooseSides(git, work, request)
      const [from, to] = await withSubmoduleFiles(git, work, sides)
      return { ...rest, files: await readFileDiffs(git, from, to, request) }
    }),
  )

/** Most turns bring in no commit and edit no submodule, and are compared as they are. */
const listOwnChanges = async (
  git: Git,
  work: WorkSource,
  from: string,
  to: string,
  without: readonly HandEdit[],
): Promise<readonly ChangedFile[]> => {
  const [changes, parents, links] = await Promise.all([
    listChanges(git, from, to),
    git.output(['rev-parse', from === work.base ? from : `${from}^@`, `${to}^@`]),
    gitlinksOf(git, work.base),
  ])
  if (new Set(linesOf(parents)).size === 1 && links.length === 0 && without.length === 0)
    return changes
  return withScratchObjects(git, async (looking) => {
    const sides = await ownSides(looking, work, [from, to], without)
    return listChanges(looking, ...(await withSubmoduleFiles(looking, work, sides)))
  })
}

/** The totals of a diff, and its first ten files. */
interface ChangeSummary {
  readonly count: number
  readonly additions: number
  readonly deletions: number
  readonly files: readonly ChangedFile[]
  /** The paths of the files after those. */
  readonly morePaths?: readonly string[]
}

/**
 * Null when either commit is null, or git cannot compare them. So the only `Left` is `cancelled`.
 * `without` lists the edits between the two to leave out, oldest first.
 */
export const summarizeChanges = (
  work: WorkSource,
  from: string | null,
  to: string | null,
  signal: AbortSignal,
  without: readonly HandEdit[] = [],
): GitTask<ChangeSummary | null> =>
  attempt(signal, async () => {
    if (!from || !to) return null
    const all =
      from === to
        ? []
        : await listOwnChanges(gitIn(work.repo, signal), work, from, to, without).catch(
            fallBackTo(null, signal),
          )
    if (!all) return null
    const total = (field: 'additions' | 'deletions'): number =>
      all.reduce((sum, file) => sum + file[field], 0)
    const totals = { additions: total('additions'), deletions: total('deletions') }
    const morePaths = all.slice(FILES_IN_SUMMARY, PATHS_IN_SUMMARY).map(({ path }) => path)
    return {
      count: all.length,
      ...totals,
      files: all.slice(0, FILES_IN_SUMMARY),
      ...(morePaths.length > 0 && { morePaths }),
    }
  })

export const differ = async (git: Git, from: string, to: string): Promise<boolean> =>
  (await git.outputOrNull(['diff-tree', '--quiet', '--ignore-submodules=none', from, to])) === null

/** Whether two commits have different files. A commit that is missing counts as different. */
export const filesDiffer = (
  repo: string,
  from: string,
  to: string,
  signal: AbortSignal,
): GitTask<boolean> => withGit(repo, signal, (git) => differ(git, from, to))

/** Whether the folder was edited since the recorded snapshot. False if there is none, or the folder is not up to date. */
export const isEditedSinceSnapshot = (worktree: Worktree, signal: AbortSignal): GitTask<boolean> =>
  withGit(worktree.repo, signal, async (git) => {
    if (!worktree.snapshot || !isUpToDate(worktree)) return false
    const { tree } = await readFiles(gitInWorktree(worktree.path, signal), worktree)
    return differ(git, worktree.snapshot, tree)
  })
