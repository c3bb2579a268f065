// Works out what the work and a branch have in common, and so what a merge would bring.
import type { Git } from './command.js'
import { isAncestor, parentsOf } from './commits.js'
import { reviewMerges, withoutMerge, type PreparedMerge } from './earlier-merges.js'
import { commitForMerging, mergeTrees, type MergedTree } from './three-way.js'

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
  return hasBase && (await isAncestor(git, shared, base)) ? base : shared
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

/**
 * The common ground that an earlier merge gives. A rewind may have taken the work back to an older
 * base than that merge had. Only the merge's own changes count then, or the work would seem to undo
 * the base's. Where the two cannot be told apart, it is `base` alone, as for plain git.
 */
const withMerge = async (
  git: Git,
  lineage: Lineage,
  base: string,
  { snapshot, commit }: PreparedMerge,
): Promise<readonly string[]> => {
  const baseThen = await baseOf(git, lineage, snapshot, [commit])
  if (baseThen === base || (await isAncestor(git, baseThen, base))) return [base, snapshot]
  const { tree, conflicts } = await mergeTrees(git, [baseThen], snapshot, base)
  return [conflicts.length > 0 ? base : await commitForMerging(git, tree, [base])]
}

/** What the work and `tip` have in common: `base`, plus what was merged since, less what was reverted. */
const withEarlierMerges = async (
  git: Git,
  lineage: Lineage,
  base: string,
  tip: string,
): Promise<readonly string[]> => {
  const { last, undone } = await reviewMerges(git, lineage.merges, tip)
  if (last && !(await isAncestor(git, last.commit, base)))
    return withMerge(git, lineage, base, last)
  let common = base
  for (const merge of undone.toReversed()) {
    const tree =
      (await isAncestor(git, merge.commit, base)) && (await withoutMerge(git, merge, common))
    if (tree) common = await commitForMerging(git, tree, [common])
  }
  return [common]
}

/** Merges a snapshot into a branch's tip, in no folder. */
export const trialMerge = async (
  git: Git,
  lineage: Lineage,
  snapshot: string,
  tip: string | null,
): Promise<MergedTree & { readonly base: string }> => {
  const base = await baseOf(git, lineage, snapshot, tip ? [tip] : [])
  const bases = tip ? await withEarlierMerges(git, lineage, base, tip) : [base]
  return { base, ...(await mergeTrees(git, bases, snapshot, tip ?? base)) }
}
