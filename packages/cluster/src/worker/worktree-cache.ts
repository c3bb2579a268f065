// A worker's worktrees. They are a cache: the servers have everything in them that counts.
import { rm } from 'node:fs/promises'
import { basename, join } from 'node:path'
import { checkOutCachedWorktree, clonePath, removeWorktree } from '@baton/git'
import type { CachedWorktree, Worktree } from '@baton/git'
import { neverAborted } from '@baton/orchestrator'
import { keyedQueue } from '@baton/process'
import { pipe } from 'fp-ts/lib/function.js'
import * as TE from 'fp-ts/lib/TaskEither.js'
import type { Assignment } from '../protocol/messages.js'

/** Idle worktrees that are kept, so that a task's next turn here finds what its setup made. */
const IDLE_WORKTREES = 32

interface WantedWorktree {
  readonly taskId: string
  readonly files: Assignment['files']
  /** Gets the objects of the snapshot that a holder of the commits `have` lacks. */
  readonly fetchPack: (have: readonly string[]) => TE.TaskEither<string, Uint8Array>
  readonly signal: AbortSignal
}

export interface WorktreeCache {
  /** Lends `work` a worktree with exactly the snapshot's files. */
  readonly use: <A>(
    wanted: WantedWorktree,
    work: (worktree: CachedWorktree) => TE.TaskEither<string, A>,
  ) => TE.TaskEither<string, A>
}

export const openWorktreeCache = async (dataDir: string): Promise<WorktreeCache> => {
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

  return {
    use:
      ({ taskId, files: { address, folder, ...commits }, fetchPack, signal }, work) =>
      () => {
        const path = join(dataDir, 'worktrees', basename(folder))
        const worktree = { ...commits, path, repo: clonePath(dataDir, address), refFolder: taskId }
        const checkOutAndWork = pipe(
          checkOutCachedWorktree(worktree, fetchPack, signal),
          TE.mapLeft(({ detail }) => detail),
          TE.flatMap(() => work(worktree)),
        )
        idle.delete(path)
        return folders(path, () => checkOutAndWork().finally(() => giveBack(worktree)))
      },
  }
}
