import { CONFLICT_MARKER } from '@baton/shared/internal'
import { askGit, commitOf, commitTree, runGit } from './git.js'
import { keep } from './snapshot.js'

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

/** Those of `files` that still have a conflict's markers in a commit. */
export const stillMarked = async (
  repo: string,
  commit: string,
  files: readonly string[],
): Promise<readonly string[]> => {
  if (files.length === 0) return []
  const found = await askGit(repo, ['grep', '-z', '-l', '-E', CONFLICT_MARKER, commit])
  return files.filter((file) => found?.split('\0').includes(`${commit}:${file}`))
}
