import { existsSync } from 'node:fs'
import { join } from 'node:path'
import type { TaskState, Worktree } from '@baton/shared/internal'
import { keyedQueue } from '../runtime/keyed-queue.js'
import { placeAttachments } from './attachments.js'
import { git } from './git.js'
import { scratchRepository } from './repository.js'
import { takeSnapshot } from './snapshot.js'
import { createWorktree, isIntact, removeWorktree, restoreWorktree } from './worktree.js'

/** Tasks' files. A function rejects with a message for the user when git fails. */
export interface Workspace {
  readonly scratchRepo: () => Promise<string>
  readonly create: (task: TaskState) => Promise<Worktree>
  readonly restore: typeof restoreWorktree
  readonly placeAttachments: typeof placeAttachments
  readonly snapshot: typeof takeSnapshot
  /** Frees a task's worktree, and gives the ref that keeps its files, if it had any. */
  readonly release: (task: TaskState) => Promise<string | null>
}

const release = async ({ id, repo, worktree, lastSnapshot }: TaskState): Promise<string | null> => {
  // With the repository gone there is nowhere to keep the files, so they stay where they are.
  if (!worktree || !existsSync(repo)) return null
  const name = `${id}/kept`
  if (isIntact(worktree.path)) await takeSnapshot(worktree.path, name)
  else await git(repo, ['update-ref', `refs/baton/${name}`, lastSnapshot ?? worktree.base.commit])
  if (isIntact(worktree.path) || !existsSync(worktree.path))
    await removeWorktree(repo, worktree.path)
  return `refs/baton/${name}`
}

export const gitWorkspace = (dataDir: string): Workspace => {
  // git's list of a repository's worktrees cannot be changed by two commands at once.
  const inRepo = keyedQueue()
  const scratch = join(dataDir, 'scratch')
  return {
    scratchRepo: () => inRepo(scratch, () => scratchRepository(scratch)),
    create: (task) => inRepo(task.repo, () => createWorktree(join(dataDir, 'worktrees'), task)),
    restore: async (repo, worktree, snapshot) =>
      isIntact(worktree.path)
        ? undefined
        : inRepo(repo, () => restoreWorktree(repo, worktree, snapshot)),
    placeAttachments,
    snapshot: takeSnapshot,
    release: (task) => inRepo(task.repo, () => release(task)),
  }
}
