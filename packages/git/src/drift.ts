// How far a piece of work is from its branch, and which other work it would conflict with there.
import { changedPaths } from './changes.js'
import { withGit, type Git } from './command.js'
import { fallBackTo, type GitTask } from './error.js'
import { filesNow } from './look.js'
import { trialMerge } from './merge-base.js'
import { withScratchObjects } from './scratch.js'
import { commitForMerging } from './three-way.js'
import type { WorkSource } from './work.js'

export interface Drift {
  readonly behind: number
  readonly conflicts: readonly string[]
  /** For each other piece of work, the files that would conflict once it has landed. Null if git could not tell. */
  readonly overlaps: readonly (readonly string[] | null)[]
}

/** The branch as it would be with the work. Where the two conflict, the files have markers. */
const landed = async (git: Git, work: WorkSource, files: string, tip: string): Promise<string> =>
  commitForMerging(git, (await trialMerge(git, work, files, tip)).tree, [tip])

/** The others count as their latest snapshots, since reading all their folders would be slow. */
export const readDrift = (
  work: WorkSource,
  { tip, others }: { readonly tip: string; readonly others: readonly WorkSource[] },
  signal: AbortSignal,
): GitTask<Drift> =>
  withGit(work.repo, signal, (repo) =>
    withScratchObjects(repo, async (git) => {
      const files = await filesNow(git, work)
      const { conflicts, tree } = await trialMerge(git, work, files, tip)
      const lacking = await git.output([
        'rev-list',
        '--ignore-missing',
        tip,
        `^${files}`,
        `^${work.base}`,
        '--',
      ])
      const own = new Set(work.merges.map(({ commit }) => commit))
      const behind = lacking.split('\n').filter((commit) => commit && !own.has(commit)).length
      const hasWork = (await changedPaths(git, tip, tree)).size > 0
      const overlapWith = async (other: WorkSource): Promise<readonly string[]> => {
        const after = await landed(git, other, other.snapshot ?? other.base, tip)
        const changed = await changedPaths(git, tip, after)
        const found = await trialMerge(git, work, files, after)
        return found.conflicts.filter((path) => changed.has(path) || !conflicts.includes(path))
      }
      const overlaps: (readonly string[] | null)[] = []
      for (const other of others)
        overlaps.push(hasWork ? await overlapWith(other).catch(fallBackTo(null, signal)) : [])
      return { behind, conflicts, overlaps }
    }),
  )
