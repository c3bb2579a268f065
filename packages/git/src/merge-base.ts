// Works out what the work and a branch have in common, and so what a merge would bring.
import type { BranchMove } from './checkout.js'
import { linesOf, type Git } from './command.js'
import { emptyTree, isAncestor, parentsOf, treeOf } from './commits.js'
import { mergeTrees, type MergedTree } from './three-way.js'

/** One commit that brings the changes of `snapshot` to a branch. */
export interface PreparedMerge extends BranchMove {
  readonly snapshot: string
}

/** Where a piece of work came from, and what of it has been merged before. */
export interface Lineage {
  /** The work's own branch. */
  readonly branch: string | null
  /** The commit that it began from. */
  readonly start: string
  /** `start`, unless format 1 recorded that a later commit was merged into the files, with no parent to show it. */
  readonly base: string
  /** The merges that it has had, oldest first. The branch may since have lost them. */
  readonly merges: readonly PreparedMerge[]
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

/** A merge is undone when taking its changes out of `tip` would change nothing, as after `git revert`. */
const isUndone = async (
  git: Git,
  { commit, parent }: PreparedMerge,
  tip: string,
): Promise<boolean> => {
  if (commit === tip) return false
  const { tree, conflicts } = await mergeTrees(git, [commit], tip, parent ?? (await emptyTree(git)))
  return conflicts.length === 0 && tree === (await treeOf(git, tip))
}

/** The files that were last merged and are still on the branch. A merge that was undone must be made again. */
const lastMerged = async (git: Git, { merges }: Lineage, tip: string): Promise<string | null> => {
  let snapshot: string | null = null
  for (const merge of merges) {
    if (!(await hasLanded(git, merge, tip))) continue
    if (await isUndone(git, merge, tip)) break
    snapshot = merge.snapshot
  }
  return snapshot
}

/** The newest commit of `tips` that the snapshot builds on: its base, or what a merge or a rebase has brought in. */
export const baseOf = async (
  git: Git,
  { start, base }: Lineage,
  snapshot: string,
  tips: readonly string[],
): Promise<string> => {
  const shared = tips.length > 0 && (await git.outputOrNull(['merge-base', snapshot, ...tips]))
  if (!shared || shared === base) return base
  const hasBase = base !== start || (await isAncestor(git, base, snapshot))
  return hasBase && !(await isAncestor(git, base, shared)) ? base : shared
}

/** As `baseOf`, but without the work's own commits, which `tips` have once its branch was merged by hand. */
export const baseBeforeOwnCommits = async (
  git: Git,
  lineage: Lineage,
  snapshot: string,
  tips: readonly string[],
): Promise<string> => {
  let commit = await baseOf(git, lineage, snapshot, tips)
  if (commit === lineage.base || !lineage.branch) return commit
  const reflog = ['log', '--walk-reflogs', '--format=%H %gs', `refs/heads/${lineage.branch}`, '--']
  const own = (await git.outputOrNull(reflog))?.match(/^\w+(?= (commit|merge .*: Merge made))/gm)
  while (own?.includes(commit)) commit = (await parentsOf(git, commit)).at(-1) ?? lineage.base
  return commit
}

/** Merges a snapshot into a branch's tip, in no folder. */
export const trialMerge = async (
  git: Git,
  lineage: Lineage,
  snapshot: string,
  tip: string | null,
): Promise<MergedTree & { readonly base: string }> => {
  const base = await baseOf(git, lineage, snapshot, tip ? [tip] : [])
  const merged = tip && (await lastMerged(git, lineage, tip))
  return { base, ...(await mergeTrees(git, [base, merged], snapshot, tip ?? base)) }
}
