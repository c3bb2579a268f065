import { join } from 'node:path'
import type { TaskState, Worktree } from '@baton/shared/internal'
import { keyedQueue } from '../runtime/keyed-queue.js'
import { placeAttachments } from './attachments.js'
import { releaseWorktree, type Release } from './release.js'
import { scratchRepository } from './repository.js'
import { takeSnapshot } from './snapshot.js'
import { createWorktree, isIntact, restoreWorktree } from './worktree.js'
import { askGit } from './git.js'

/** Tasks' files. A function rejects with a message for the user when git fails. */
export interface Workspace {
  readonly scratchRepo: () => Promise<string>
  readonly create: (task: TaskState, signal: AbortSignal) => Promise<Worktree>
  readonly restore: typeof restoreWorktree
  readonly placeAttachments: typeof placeAttachments
  readonly snapshot: typeof takeSnapshot
  /** Whether two snapshots differ in any file. */
  readonly differ: (repo: string, before: string, after: string) => Promise<boolean>
  readonly release: (task: TaskState) => Promise<Release>
}

export const gitWorkspace = (dataDir: string): Workspace => {
  // git's list of a repository's worktrees cannot be changed by two commands at once.
  const inRepo = keyedQueue()
  const scratch = join(dataDir, 'scratch')
  return {
    scratchRepo: () => inRepo(scratch, () => scratchRepository(scratch)),
    create: (task, signal) =>
      inRepo(task.repo, () => createWorktree(join(dataDir, 'worktrees'), task, signal)),
    restore: async (repo, worktree, snapshot) =>
      isIntact(worktree.path)
        ? undefined
        : inRepo(repo, () => restoreWorktree(repo, worktree, snapshot)),
    placeAttachments,
    snapshot: takeSnapshot,
    differ: async (repo, before, after) =>
      (await askGit(repo, ['diff-tree', '--quiet', before, after])) === null,
    release: (task) => inRepo(task.repo, () => releaseWorktree(task)),
  }
}
