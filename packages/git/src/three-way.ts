// Three-way merges of commits' files. No folder is touched.
import { linesOf, commandError, withGit, type Git } from './command.js'
import { commitOf, commitTree, isAncestor, parentsOf, pinCommit, tipOf } from './commits.js'
import type { GitTask } from './error.js'
import { snapshotMessage, unmergedPaths, type UnmergedEntries } from './merge-state.js'
import { isReplaced } from './replaced-commits.js'
import type { Worktree } from './worktree.js'

export interface MergedTree {
  /** With conflict markers, where there are conflicts. */
  readonly tree: string
  readonly conflicts: readonly string[]
  readonly unmerged: UnmergedEntries
}

/** git puts these commits' ids in markers and file names, so a fixed date makes a merge repeatable. */
const FIXED_DATES = {
  GIT_AUTHOR_DATE: '2099-01-01T00:00:00Z',
  GIT_COMMITTER_DATE: '2099-01-01T00:00:00Z',
}

/** A commit that serves only as one input of a merge. */
export const commitForMerging = (
  git: Git,
  tree: string,
  parents: readonly string[],
): Promise<string> =>
  commitTree(git.with({ env: FIXED_DATES }), tree, [...new Set(parents)], 'Input of a merge')

/** Merges two commits' files as changes from `bases`, whatever the commits' own history. */
export const mergeTrees = async (
  git: Git,
  bases: readonly string[],
  ours: string,
  theirs: string,
): Promise<MergedTree> => {
  const sides = await Promise.all(
    [ours, theirs].map((it) => commitForMerging(git, `${it}^{tree}`, bases)),
  )
  const flags = ['--write-tree', '--no-messages', '-z']
  const merged = await git.run(['merge-tree', ...flags, ...sides])
  const [tree, ...unmerged] = merged.stdout.split('\0').filter(Boolean)
  if (!tree || (merged.code !== 0 && merged.code !== 1))
    throw commandError('git could not merge (it must be 2.38 or newer):', merged)
  const files = unmergedPaths(unmerged)
  const conflicts = merged.code === 1 && files.length === 0 ? ['a renamed folder'] : files
  return { tree, conflicts, unmerged }
}

/** A recorded snapshot, plus whatever was committed to its branch while it had no folder. It is not pinned. */
export const snapshotWithBranch = async (
  git: Git,
  branch: string | null,
  snapshot: string,
): Promise<string> => {
  const [tip, head] = [branch && (await tipOf(git, branch)), await commitOf(git, `${snapshot}^`)]
  if (!tip || !head || (await isAncestor(git, tip, head))) return snapshot
  if (await isReplaced(git, snapshot, tip)) return snapshot
  const { tree } = await mergeTrees(git, [head], snapshot, tip)
  return commitTree(git, tree, [tip], 'Snapshot with the branch')
}

/**
 * Merges the snapshot `theirs` into `ours`, both begun from `base`. Gives the next snapshot for the
 * worktree of `ours`, with markers in the files that conflict.
 */
export const mergeSnapshots = (
  { repo, refFolder }: Pick<Worktree, 'repo' | 'refFolder'>,
  { base, ours, theirs }: Readonly<Record<'base' | 'ours' | 'theirs', string>>,
  signal: AbortSignal,
): GitTask<{ readonly snapshot: string; readonly conflicts: readonly string[] }> =>
  withGit(repo, signal, async (git) => {
    const { tree, conflicts } = await mergeTrees(git, [base], ours, theirs)
    const name = `${refFolder}/merged`
    const commit = await commitTree(git, tree, await parentsOf(git, ours), snapshotMessage(name))
    return { conflicts, snapshot: await pinCommit(git, name, commit) }
  })

/** Merges two commits by their own history, as `git merge` would. */
export const mergeCommits = async (git: Git, ours: string, theirs: string): Promise<MergedTree> =>
  mergeTrees(git, linesOf(await git.output(['merge-base', '--all', ours, theirs])), ours, theirs)
