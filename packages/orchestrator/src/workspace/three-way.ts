import { CONFLICT_MARKER } from '@baton/shared/internal'
import { commitOf, commitTree, isAncestor, listGit, runGit, tipOf } from './git.js'
import { keep } from './snapshot.js'
import type { Site } from './site.js'

export interface Merged {
  /** With markers, where there are conflicts. */
  readonly tree: string
  readonly conflicts: readonly string[]
}

/** Merges two commits' files as changes from `bases`, whatever their own history. No folder is touched. */
export const mergeFiles = async (
  repo: string,
  bases: readonly string[],
  ours: string,
  theirs: string,
): Promise<Merged> => {
  const sides = await Promise.all(
    [ours, theirs].map((commit) =>
      commitTree(repo, `${commit}^{tree}`, [...new Set(bases)], 'Side'),
    ),
  )
  const { code, stdout, stderr } = await runGit(repo, [
    'merge-tree',
    '--write-tree',
    '--name-only',
    '--no-messages',
    '-z',
    ...sides,
  ])
  const [tree, ...conflicts] = stdout.split('\0').filter(Boolean)
  if (!tree || (code !== 0 && code !== 1))
    throw new Error(`git could not merge (it must be 2.38 or newer): ${stderr.trim()}`)
  return {
    tree,
    conflicts: code === 1 && conflicts.length === 0 ? ['a renamed folder'] : conflicts,
  }
}

/** The snapshot that follows `earlier` in its worktree, with other files. */
export const snapshotAfter = async (
  repo: string,
  earlier: string,
  tree: string,
  name: string,
): Promise<string> => {
  const head = await commitOf(repo, `${earlier}^`)
  return keep(repo, name, await commitTree(repo, tree, head ? [head] : [], `Snapshot ${name}`))
}

/** The files in which a commit has markers from one of Baton's merges. */
export const stillMarked = (
  repo: string,
  base: string,
  commit: string,
): Promise<readonly string[]> =>
  listGit(repo, [
    'diff-tree',
    '-r',
    '-z',
    '--name-only',
    '--diff-filter=d',
    `-G${CONFLICT_MARKER}`,
    base,
    commit,
  ])

/** The latest snapshot, with whatever was committed to the branch while it had no worktree. */
export const withBranch = async ({
  taskId,
  repo,
  branch,
  snapshot,
}: Site): Promise<string | null> => {
  const tip = branch && (await tipOf(repo, branch))
  const head = snapshot && (await commitOf(repo, `${snapshot}^`))
  if (!snapshot || !tip || !head || (await isAncestor(repo, tip, head))) return snapshot
  const { tree } = await mergeFiles(repo, [head], snapshot, tip)
  return keep(
    repo,
    `${taskId}/branch`,
    await commitTree(repo, tree, [tip], 'Snapshot with the branch'),
  )
}
