// Finds the conflicts that nobody has resolved, among those that have no markers to show it.
import { changedPaths } from './changes.js'
import type { Git } from './command.js'
import { commitOf, isAncestor, parentsOf } from './commits.js'
import { trialMerge, type Lineage } from './merge-base.js'
import { unmergedInSnapshot, unmergedPaths } from './merge-state.js'

/** The conflicts that Baton last handed to an agent. */
export interface HandedConflicts {
  readonly files: readonly string[]
  /** The files as Baton's merge left them. */
  readonly snapshot: string
  /** Whether the agent, or the user, has since called the job complete. */
  readonly completed: boolean
}

export interface Inspected extends Lineage {
  readonly snapshot: string
  readonly conflicts: HandedConflicts | null
}

/** Those of the index's unmerged files that are still as the merge left them. Editing one resolves it. */
const stillUnmerged = async (
  git: Git,
  work: Inspected,
  unmerged: readonly string[],
): Promise<readonly string[]> => {
  const [head, mergeHead] = unmerged.length > 0 ? await parentsOf(git, work.snapshot) : []
  if (!head || !mergeHead) return unmerged
  const { tree, conflicts } = await trialMerge(git, work, head, mergeHead)
  const edited = await changedPaths(git, tree, work.snapshot)
  // Where a file meets a folder, git moves the file aside, to a name such as `x~HEAD`.
  const isOpen = (path: string): boolean =>
    conflicts.includes(path) ? !edited.has(path) : path.includes('~') && edited.has(path)
  return unmerged.filter(isOpen)
}

/**
 * The conflicts that have no markers, such as in a binary file, and that nobody has decided. `git add`
 * decides one, unless an agent ran it and then gave up. `recorded` is the last turn's snapshot.
 */
export const undecidedFiles = async (
  git: Git,
  work: Inspected,
  unmerged: readonly string[],
  recorded: string | null,
): Promise<string[]> => {
  const { conflicts, snapshot } = work
  const open = await stillUnmerged(git, work, unmerged)
  if (!conflicts || conflicts.completed || !(await commitOf(git, conflicts.snapshot)))
    return [...open]
  const mergeHead = await commitOf(git, `${conflicts.snapshot}^2`)
  if (mergeHead && !(await isAncestor(git, mergeHead, snapshot))) return [...open]
  const edited = await changedPaths(git, conflicts.snapshot, snapshot)
  const leftToUser = recorded ? unmergedPaths(await unmergedInSnapshot(git, recorded)) : []
  // Going back to the work's own version, as `git checkout HEAD` does, decides nothing either.
  const notOwn = mergeHead ? await changedPaths(git, `${conflicts.snapshot}^`, snapshot) : edited
  const isDecided = (path: string): boolean => edited.has(path) && notOwn.has(path)
  const givenUp = conflicts.files.filter((path) => !isDecided(path) && !leftToUser.includes(path))
  return [...new Set([...open, ...givenUp])].sort()
}
