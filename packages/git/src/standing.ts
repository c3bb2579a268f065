// Whether a piece of work is on its branch, and on its remote, as the repository is now.
import { inRepository, withGit, type Git } from './command.js'
import { isAncestor, tipOf, treeOf } from './commits.js'
import { differ } from './diff.js'
import type { GitTask } from './error.js'
import { filesNow } from './look.js'
import { trialMerge } from './merge-base.js'
import { filterExisting } from './packs.js'
import { withScratchObjects } from './scratch.js'
import type { WorkSource } from './work.js'

export interface Standing {
  readonly unmerged: boolean
  readonly unpushed: boolean
  /** The work's files as they are now. */
  readonly tree: string
}

/** Whether all the files were merged on the forge, and the local branch has yet to get that. */
const awaitsPull = async (
  git: Git,
  { forgeMerge: merge, baseBranch }: WorkSource,
  files: string,
  tip: string | null,
): Promise<boolean> =>
  merge?.branch === baseBranch &&
  !(tip && (await isAncestor(git, merge.commit, tip))) &&
  !(await differ(git, merge.snapshot, files))

/** Null if the repository lacks the work's commits. `pushed` is the commit that was last pushed. */
export const readStanding = (
  work: WorkSource,
  pushed: string | null,
  signal: AbortSignal,
): GitTask<Standing | null> =>
  withGit(work.repo, signal, (repo) =>
    withScratchObjects(repo, async (git) => {
      const needed = [work.base, work.snapshot ?? work.base]
      if ((await filterExisting(git, needed)).length < needed.length) return null
      const files = await filesNow(git, work)
      const tip = work.baseBranch && (await tipOf(git, work.baseBranch))
      const { tree, base, conflicts } = await trialMerge(git, work, files, tip)
      const isMissing = conflicts.length > 0 || tree !== (await treeOf(git, tip ?? base))
      return {
        tree: await treeOf(git, files),
        unmerged: isMissing && !(await awaitsPull(git, work, files, tip)),
        unpushed: pushed !== null && (await differ(git, pushed, files)),
      }
    }),
  )

type Merges = {
  readonly branch: string
  readonly commits: readonly string[]
  readonly since: string
}

/**
 * A quick look at many merges into one branch, all made after `since`. Gives the branch's tip, and
 * those commits that it no longer has or that a later commit says it reverts.
 */
export const findDoubtfulMerges = inRepository(async (git, { branch, commits, since }: Merges) => {
  const tip = await tipOf(git, branch)
  const log = tip
    ? await git.output([
        'log',
        '--format=%x00%H%n%b',
        `--since-as-filter=${since}`,
        '--max-count=20000',
        tip,
        '--',
      ])
    : ''
  const isSound = (commit: string): boolean =>
    log.includes(`\0${commit}`) && !log.includes(`reverts commit ${commit}`)
  return { tip, doubtful: commits.filter((commit) => !isSound(commit)) }
})
