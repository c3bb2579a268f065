// What has become of the merges that were made before: amended, rebased, reset away or reverted.
import { rawChanges } from './changes.js'
import type { BranchMove } from './checkout.js'
import { linesOf, type Git } from './command.js'
import { commitOf, emptyTree, isAncestor, treeOf } from './commits.js'
import { mergeTrees } from './three-way.js'

/** Enough of a merge's files to recognise it by. */
const PATHS_COMPARED = 100

/** One commit that brings the changes of `snapshot` to a branch. */
export interface PreparedMerge extends BranchMove {
  readonly snapshot: string
}

/** The merge as `tip` has it, or null. An amended or rebased one is known by its author, time and files. */
const findLanded = async (
  git: Git,
  merge: PreparedMerge,
  tip: string,
): Promise<PreparedMerge | null> => {
  const { commit, parent } = merge
  if (await isAncestor(git, commit, tip)) return merge
  const authorship = await git.outputOrNull(['log', '-1', '--format=%at %ae', commit, '--'])
  if (!authorship) return null
  const paths = (await rawChanges(git, 'diff-tree', '--root', commit)).map(({ path }) => path)
  const log = [
    '--literal-pathspecs',
    'log',
    '--format=%H %at %ae',
    parent ? `${parent}..${tip}` : tip,
  ]
  const commits = linesOf(
    (await git.outputOrNull([...log, '--', ...paths.slice(0, PATHS_COMPARED)])) ?? '',
  )
  const [rewritten] = commits.find((line) => line.endsWith(` ${authorship}`))?.split(' ') ?? []
  return rewritten
    ? { ...merge, commit: rewritten, parent: await commitOf(git, `${rewritten}^`) }
    : null
}

/** The commits that a `git revert` after `since` has undone, unless that was reverted in turn. */
const revertedSince = async (
  git: Git,
  since: string,
  tip: string,
): Promise<ReadonlySet<string>> => {
  const log = [
    'log',
    '-z',
    '--topo-order',
    '--format=%H %b',
    '--grep=This reverts commit',
    `${since}..${tip}`,
  ]
  const reverted = new Set<string>()
  for (const entry of await git.list([...log, '--']))
    if (!reverted.has(entry.slice(0, entry.indexOf(' '))))
      for (const [, id = ''] of entry.matchAll(/This reverts commit (\w+)/g)) reverted.add(id)
  return reverted
}

/** The files of `commit` with a merge's changes taken out. Null where later changes are in the way. */
export const withoutMerge = async (
  git: Git,
  merge: PreparedMerge,
  commit: string,
): Promise<string | null> => {
  const before = merge.parent ?? (await emptyTree(git))
  const { tree, conflicts } = await mergeTrees(git, [merge.commit], commit, before)
  return conflicts.length === 0 ? tree : null
}

/** Whether a merge was reverted, by `git revert` or by hand. */
const isUndone = async (git: Git, merge: PreparedMerge, tip: string): Promise<boolean> =>
  merge.commit !== tip &&
  ((await revertedSince(git, merge.commit, tip)).has(merge.commit) ||
    (await withoutMerge(git, merge, tip)) === (await treeOf(git, tip)))

export interface EarlierMerges {
  /** The latest merge that `tip` has, with all those before it intact. */
  readonly last: PreparedMerge | null
  /** The merges after it, oldest first. They are in the history, but have to be made again. */
  readonly undone: readonly PreparedMerge[]
}

export const reviewMerges = async (
  git: Git,
  merges: readonly PreparedMerge[],
  tip: string,
): Promise<EarlierMerges> => {
  const landed: PreparedMerge[] = []
  for (const merge of merges)
    landed.push(...[await findLanded(git, merge, tip)].filter((it) => it !== null))
  // A later merge may rightly have undone an earlier one, so only the newest are judged by their files.
  let intact = landed.length
  for (const merge of landed.toReversed()) {
    if (!(await isUndone(git, merge, tip))) break
    intact--
  }
  const newest = landed[intact - 1]
  const reverted = newest && intact > 1 ? await revertedSince(git, newest.commit, tip) : new Set()
  const firstReverted = landed.slice(0, intact).findIndex(({ commit }) => reverted.has(commit))
  const count = firstReverted < 0 ? intact : firstReverted
  return { last: landed[count - 1] ?? null, undone: landed.slice(count) }
}
