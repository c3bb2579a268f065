// Three-way merges of commits' files. No folder is touched.
import { commandError, withGit, type Git } from './command.js'
import { commitOf, commitTree, isAncestor, pinCommit, tipOf } from './commits.js'
import type { GitTask } from './error.js'
import type { Worktree } from './worktree.js'

export interface MergedTree {
  /** With conflict markers, where there are conflicts. */
  readonly tree: string
  readonly conflicts: readonly string[]
}

/** Merges two commits' files as changes from `bases`, whatever the commits' own history. */
export const mergeTrees = async (
  git: Git,
  bases: readonly (string | null)[],
  ours: string,
  theirs: string,
): Promise<MergedTree> => {
  const sides = await Promise.all(
    [ours, theirs].map((commit) =>
      commitTree(git, `${commit}^{tree}`, [...new Set(bases)], 'Side'),
    ),
  )
  const flags = ['--write-tree', '--name-only', '--no-messages', '-z']
  const merged = await git.run(['merge-tree', ...flags, ...sides])
  const [tree, ...files] = merged.stdout.split('\0').filter(Boolean)
  if (!tree || (merged.code !== 0 && merged.code !== 1))
    throw commandError('git could not merge (it must be 2.38 or newer):', merged)
  return { tree, conflicts: merged.code === 1 && files.length === 0 ? ['a renamed folder'] : files }
}

/** A snapshot with the files of `tree`, and the same parent as the snapshot `previous`. */
export const snapshotOfTree = async (
  git: Git,
  previous: string,
  tree: string,
  name: string,
): Promise<string> => {
  const head = await commitOf(git, `${previous}^`)
  return pinCommit(git, name, await commitTree(git, tree, [head], `Snapshot ${name}`))
}

/** The recorded snapshot, plus whatever was committed to the branch while it had no folder. */
export const snapshotWithBranch = async (
  git: Git,
  { branch, snapshot, refFolder }: Worktree,
): Promise<string | null> => {
  if (!snapshot || !branch) return snapshot
  const [tip, head] = [await tipOf(git, branch), await commitOf(git, `${snapshot}^`)]
  if (!tip || !head || (await isAncestor(git, tip, head))) return snapshot
  const { tree } = await mergeTrees(git, [head], snapshot, tip)
  const commit = await commitTree(git, tree, [tip], 'Snapshot with the branch')
  return pinCommit(git, `${refFolder}/branch`, commit)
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
    return { conflicts, snapshot: await snapshotOfTree(git, ours, tree, `${refFolder}/merged`) }
  })
