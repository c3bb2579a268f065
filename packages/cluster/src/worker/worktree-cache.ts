// A worker's worktrees. They are a cache: the servers have everything in them that counts.
import { rm } from 'node:fs/promises'
import { basename, join } from 'node:path'
import { clonePath, removeWorktree, type CachedWorktree, type Worktree } from '@baton/git'
import { neverAborted } from '@baton/orchestrator'
import { keyedQueue } from '@baton/process'
import type { Assignment } from '../protocol/messages.js'

/** Idle worktrees that are kept, so that a task's next turn here finds what its setup made. */
const IDLE_WORKTREES = 32

/** Lends `work` the place of a turn's worktree. Checking out the files there is up to `work`. */
export type UseWorktree = <A>(
  assignment: Assignment,
  work: (worktree: CachedWorktree) => Promise<A>,
) => Promise<A>

export const openWorktreeCache = async (dataDir: string): Promise<UseWorktree> => {
  const folders = keyedQueue()
  const idle = new Map<string, Worktree>()
  await rm(join(dataDir, 'worktrees'), { recursive: true, force: true })

  const giveBack = (worktree: Worktree): void => {
    idle.set(worktree.path, worktree)
    for (const old of [...idle.values()].slice(0, -IDLE_WORKTREES)) {
      idle.delete(old.path)
      void folders(old.path, removeWorktree(old, neverAborted))
    }
  }

  return ({ request: { taskId }, files: { address, folder, ...commits }, sandbox }, work) => {
    const path = join(dataDir, 'worktrees', basename(folder))
    const worktree = {
      ...commits,
      path,
      repo: clonePath(dataDir, address),
      refFolder: taskId,
      isSandboxed: sandbox !== null,
    }
    idle.delete(path)
    return folders(path, () => work(worktree).finally(() => giveBack(worktree)))
  }
}
