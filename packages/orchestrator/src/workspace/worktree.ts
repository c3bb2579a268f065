import { existsSync } from 'node:fs'
import { rename, rm } from 'node:fs/promises'
import { join } from 'node:path'
import { firstLine, slugOf, type TaskState, type Worktree } from '@baton/shared/internal'
import { askGit, commitOf, commitTree, git } from './git.js'
import { inspectCheckout } from './repository.js'
import { confinedTo } from './snapshot.js'

const ID_CHARS = 8

/** Removes the folder and git's note of it. `rm` deletes a link without following it. */
export const removeWorktree = async (repo: string, path: string): Promise<void> => {
  await rm(path, { recursive: true, force: true })
  if (existsSync(repo)) await askGit(repo, ['worktree', 'remove', '--force', '--force', path])
}

/** In a repository with no commit, a task's branch begins at an empty one of its own. */
const emptyCommit = async (repo: string): Promise<string> =>
  commitTree(repo, await git(repo, ['mktree']), [], 'Begin with no files')

export const createWorktree = async (root: string, task: TaskState): Promise<Worktree> => {
  const { repo } = task
  const name = `${slugOf(firstLine(task.description)) || 'task'}-${task.id.slice(0, ID_CHARS)}`
  const path = join(root, name)
  const checkout = await inspectCheckout(repo)
  const commit = checkout.head ?? (await emptyCommit(repo))
  // git cannot have both a branch `baton` and branches under `baton/`.
  const branch = `baton${(await commitOf(repo, 'refs/heads/baton')) ? '-' : '/'}${name}`
  // A crash may have left a half-made worktree here. No agent has worked in it.
  if (existsSync(path)) await removeWorktree(repo, path)
  await git(repo, ['worktree', 'add', '--quiet', '--force', '-B', branch, path, commit])
  return { branch, path, base: { branch: checkout.branch, commit, leftOut: checkout.uncommitted } }
}

export const isIntact = (path: string): boolean => existsSync(join(path, '.git'))

/** Brings back a worktree that has vanished, with the files of its last snapshot. */
export const restoreWorktree = async (
  repo: string,
  worktree: Worktree,
  snapshot: string | null,
): Promise<void> => {
  const { path, branch } = worktree
  if (isIntact(path)) return
  // Whatever is left of the folder may be newer than the snapshot.
  if (existsSync(path)) await rename(path, `${path}.damaged-${Date.now()}`)
  await removeWorktree(repo, path)
  const tip =
    (await commitOf(repo, `refs/heads/${branch}`)) ??
    (snapshot && (await commitOf(repo, `${snapshot}^`))) ??
    worktree.base.commit
  await git(repo, ['worktree', 'add', '--quiet', '--force', '-B', branch, path, tip])
  if (!snapshot) return
  await git(path, ['read-tree', '--reset', '-u', snapshot], confinedTo(path))
  await git(path, ['reset', '--quiet'], confinedTo(path))
}
