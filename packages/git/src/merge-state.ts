// A snapshot of a worktree that is in the middle of a merge carries that merge, so that it can go on
// in another folder or on another machine. The snapshot's second parent is MERGE_HEAD, and its
// message lists the index's unmerged entries.
import { writeFile } from 'node:fs/promises'
import { removed, setEntries, toEntry } from './changes.js'
import { linesOf, nulEnded, type Git } from './command.js'
import { commitOf } from './commits.js'
import { inGitDir, inOwnGitDir, readOrEmpty } from './worktree.js'

const TRAILER = 'Unmerged: '

/** Lines as `git ls-files --unmerged` gives them: the mode, id and stage, a tab, and the path. */
export type UnmergedEntries = readonly string[]

export const unmergedPaths = (entries: UnmergedEntries): readonly string[] => [
  ...new Set(entries.map((line) => toEntry(line).path)),
]

export const mergeHeadOf = (git: Git): string | null =>
  /^\w+/.exec(readOrEmpty(inOwnGitDir(git, 'MERGE_HEAD')))?.[0] ?? null

/** HEAD, and MERGE_HEAD during a merge. They are the parents of a snapshot. */
export const headsOf = async (git: Git): Promise<readonly string[]> =>
  [await commitOf(git, 'HEAD'), mergeHeadOf(git)].filter((commit) => commit !== null)

export const snapshotMessage = (name: string, unmerged: UnmergedEntries = []): string => {
  const listed = Buffer.from(nulEnded(unmerged)).toString('base64')
  return `Snapshot ${name}\n\n${listed && TRAILER + listed}`
}

export const unmergedInIndex = async (git: Git): Promise<UnmergedEntries> =>
  (await git.outputOrNull(['ls-files', '--unmerged', '-z']))?.split('\0').filter(Boolean) ?? []

export const unmergedInSnapshot = async (git: Git, snapshot: string): Promise<UnmergedEntries> => {
  const lines = linesOf((await git.outputOrNull(['cat-file', 'commit', snapshot])) ?? '')
  const listed = lines.find((line) => line.startsWith(TRAILER))?.slice(TRAILER.length) ?? ''
  return Buffer.from(listed, 'base64').toString().split('\0').filter(Boolean)
}

/** Puts a worktree that has a snapshot's files in the middle of that snapshot's merge, or of none. */
export const applyMergeState = async (git: Git, snapshot: string): Promise<void> => {
  const mergeHead = await commitOf(git, `${snapshot}^2`)
  if (!mergeHead) return void (mergeHeadOf(git) && (await git.output(['reset', '--quiet'])))
  const unmerged = await unmergedInSnapshot(git, snapshot)
  await git.output(['read-tree', '--reset', snapshot])
  await git.run(['update-index', '-q', '--refresh'])
  await setEntries(
    git,
    unmerged.map((line) => removed(toEntry(line))),
  )
  await git.output(['update-index', '-z', '--index-info'], { input: nulEnded(unmerged) })
  await writeFile(inGitDir(git.cwd, 'MERGE_MSG'), `Merge commit '${mergeHead}'\n`)
  await writeFile(inGitDir(git.cwd, 'MERGE_HEAD'), `${mergeHead}\n`)
}
