// Finds other people's changes that a merge would undo. A merge in the worktree can take in a commit
// and leave its changes out, as `git merge -s ours`, `git checkout --ours` and `git reset --soft` do.
import { appendFileSync } from 'node:fs'
import { readFile, writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { changedPaths, rawChanges, type Version } from './changes.js'
import type { Git } from './command.js'
import { commitOf } from './commits.js'
import type { Inspected } from './conflicts.js'
import { withScratchFolder } from './scratch.js'
import { mergeTrees } from './three-way.js'

/** The files that the work has at a version which its base has since replaced. */
const atOldVersions = async (
  git: Git,
  { start, snapshot }: Inspected,
  base: string,
): Promise<readonly string[]> => {
  const history = [
    '--format=',
    '--first-parent',
    '--diff-merges=first-parent',
    `${start}..${base}`,
    '--',
  ]
  const keyOf = (path: string, { mode, id }: Version): string => `${mode} ${id} ${path}`
  const replaced = new Set(
    (await rawChanges(git, 'log', ...history)).map(({ path, old }) => keyOf(path, old)),
  )
  const changes = await rawChanges(git, 'diff-tree', base, snapshot)
  return changes.filter((it) => replaced.has(keyOf(it.path, it))).map(({ path }) => path)
}

/** Whether a file lacks any of the base's changes, apart from those that conflict with its own. */
const lacksOtherLines = (git: Git, commits: readonly string[], path: string): Promise<boolean> =>
  withScratchFolder(async (scratch) => {
    const files = commits.map((_, index) => join(scratch, `${index}`))
    for (const [index, file] of files.entries()) {
      const onOutput = (chunk: Buffer): void => appendFileSync(file, chunk)
      await writeFile(file, '')
      if (
        (await git.run(['cat-file', 'blob', `${commits[index]}:${path}`], { onOutput })).code !== 0
      )
        return false
    }
    const [own = ''] = files
    const before = await readFile(own)
    // It fails for a binary file, which has no lines.
    return (
      (await git.run(['merge-file', '--ours', ...files])).code === 0 &&
      !before.equals(await readFile(own))
    )
  })

/** Those of `paths` in which the work lacks changes that its base has had since the work began. */
export const undoneFiles = async (
  git: Git,
  work: Inspected,
  base: string,
  paths: ReadonlySet<string>,
): Promise<readonly string[]> => {
  const { start, snapshot, merges } = work
  if (base === start) return []
  // What the work itself has merged is its own to change again.
  const others = new Set(paths)
  for (const { commit } of merges)
    if (await commitOf(git, commit))
      for (const { path } of await rawChanges(git, 'diff-tree', '--root', commit))
        others.delete(path)

  // Where the work has the base's changes, merging them once more changes nothing.
  const again = await mergeTrees(git, [start], snapshot, base)
  const undone = new Set(await atOldVersions(git, work, base))
  for (const path of await changedPaths(git, snapshot, again.tree))
    if (
      others.has(path) &&
      (!again.conflicts.includes(path) ||
        (await lacksOtherLines(git, [snapshot, start, base], path)))
    )
      undone.add(path)
  return [...undone].filter((path) => others.has(path)).sort()
}
