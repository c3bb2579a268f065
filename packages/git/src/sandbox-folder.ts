// A worktree `W` in which a sandboxed agent has worked has a folder `W.sandbox` beside it. Baton
// trusts nothing in such a worktree for as long as it exists. The folder holds:
//
//   repository   the path of the real git folder
//   programs/    see sandbox-guard.ts
//   git/         the git folder that the sandbox sees, see sandbox-git.ts
//   exchanged/   what was last handed between the two, see sandbox-exchange.ts. It also holds
//                the drafts and the discarded folders of sandbox-files.ts
//   state/       caches, and what else the programs keep from turn to turn
//   worktrees/   the task's parallel worktrees
import { existsSync, readdirSync, readFileSync } from 'node:fs'
import { chmod, readdir, rm } from 'node:fs/promises'
import { basename, dirname, join } from 'node:path'

const ENDING = '.sandbox'

export interface SandboxFolder {
  readonly path: string
  /** The task's own worktree. */
  readonly worktree: string
  /** The repository's real git folder. */
  readonly gitFolder: string
}

/** A workflow's sandbox must see the worktrees that are made after it began, so they share a folder. */
export const sandboxedParallelPath = (worktree: string, number: number): string =>
  join(worktree + ENDING, 'worktrees', `${basename(worktree)}.${number}`)

/** For the task's own worktree or a parallel one, whether or not that folder exists. */
export const sandboxPathOf = (worktree: string): string => {
  const above = dirname(dirname(worktree))
  const isParallel =
    above.endsWith(ENDING) && worktree.startsWith(`${above}/worktrees/${basename(above, ENDING)}.`)
  return isParallel ? above : worktree + ENDING
}

export const findSandboxFolder = (worktree: string): SandboxFolder | null => {
  const path = sandboxPathOf(worktree)
  const note = join(path, 'repository')
  if (!existsSync(note)) return null
  return { path, worktree: path.slice(0, -ENDING.length), gitFolder: readFileSync(note, 'utf8') }
}

/** Go makes the folders of its module cache read-only, and then their files cannot be deleted. */
const makeWritable = async (folder: string): Promise<void> => {
  await chmod(folder, 0o700)
  for (const entry of await readdir(folder, { withFileTypes: true }))
    if (entry.isDirectory()) await makeWritable(join(folder, entry.name))
}

/** Call it when a worktree has been removed. The folder goes with the task's last one. */
export const tidySandboxFolder = async (removed: string): Promise<void> => {
  const folder = findSandboxFolder(removed)
  if (!folder) return
  const isInUse =
    existsSync(folder.worktree) || readdirSync(join(folder.path, 'worktrees')).length > 0
  if (isInUse) return rm(join(folder.path, 'exchanged', basename(removed)), { force: true })
  await makeWritable(folder.path)
  await rm(folder.path, { recursive: true, force: true })
}
