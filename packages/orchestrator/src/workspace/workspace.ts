import { join } from 'node:path'
import type { FactOf, TaskState } from '@baton/shared/internal'
import { keyedQueue } from '../runtime/keyed-queue.js'
import { scratchRepository } from './repository.js'
import { isIntact, type Site } from './site.js'
import { takeSnapshot } from './snapshot.js'
import { catchUp, linkWorktree, planWorktree, removeWorktree } from './worktree.js'

/** Tasks' folders. A function rejects with a message for the user when git fails. */
export interface Workspace {
  readonly scratchRepo: () => Promise<string>
  readonly plan: (task: TaskState) => Promise<FactOf<'WorktreeCreated'>>
  /** Makes sure that the folder is there, with the files on record or later ones. */
  readonly restore: (site: Site, signal?: AbortSignal) => Promise<void>
  /** Restores the folder, and commits its files. */
  readonly snapshot: (site: Site, name: string, signal?: AbortSignal) => Promise<string>
  readonly remove: (site: Site) => Promise<void>
}

export const gitWorkspace = (dataDir: string): Workspace => {
  // git's list of a repository's worktrees cannot be changed by two commands at once.
  const inRepo = keyedQueue()
  const inFolder = keyedQueue()
  const scratch = join(dataDir, 'scratch')
  const restore: Workspace['restore'] = (site, signal) =>
    inFolder(site.path, async () => {
      if (!isIntact(site.path)) await inRepo(site.repo, () => linkWorktree(site))
      await catchUp(site, signal)
    })
  return {
    scratchRepo: () => inRepo(scratch, () => scratchRepository(scratch)),
    plan: (task) => planWorktree(join(dataDir, 'worktrees'), task),
    restore,
    snapshot: async (site, name, signal) => {
      await restore(site, signal)
      return takeSnapshot(site.path, `${site.taskId}/${name}`, signal, site.snapshot)
    },
    remove: ({ repo, path }) => inRepo(repo, () => removeWorktree(repo, path)),
  }
}
