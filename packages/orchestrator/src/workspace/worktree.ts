import { existsSync, readFileSync } from 'node:fs'
import { readdir, rename, rm, rmdir } from 'node:fs/promises'
import { join, resolve } from 'node:path'
import { firstLine, slugOf, type TaskState, type Worktree } from '@baton/shared/internal'
import { askGit, commitOf, commitTree, git } from './git.js'
import { inspectCheckout } from './repository.js'
import { confinedTo } from './snapshot.js'
import * as E from 'fp-ts/lib/Either.js'

const ID_CHARS = 8

/** Removes the folder and git's note of it. `rm` deletes a link without following it. */
export const removeWorktree = async (repo: string, path: string): Promise<void> => {
  await rm(path, { recursive: true, force: true })
  if (existsSync(repo)) await askGit(repo, ['worktree', 'remove', '--force', '--force', path])
}

/** In a repository with no commit, a task's branch begins at an empty one of its own. */
const emptyCommit = async (repo: string): Promise<string> =>
  commitTree(repo, await git(repo, ['mktree']), [], 'Begin with no files')

export const createWorktree = async (
  root: string,
  task: TaskState,
  signal: AbortSignal,
): Promise<Worktree> => {
  const { repo } = task
  const name = `${slugOf(firstLine(task.description)) || 'task'}-${task.id.slice(0, ID_CHARS)}`
  const path = join(root, name)
  const checkout = await inspectCheckout(repo)
  const commit = checkout.head ?? (await emptyCommit(repo))
  // git cannot have both a branch `baton` and branches under `baton/`.
  const branch = `baton${(await commitOf(repo, 'refs/heads/baton')) ? '-' : '/'}${name}`
  // A crash may have left a half-made worktree here. No agent has worked in it.
  if (existsSync(path)) await removeWorktree(repo, path)
  await git(repo, ['worktree', 'add', '--quiet', '--force', '-B', branch, path, commit], {}, signal)
  return { branch, path, base: { branch: checkout.branch, commit, leftOut: checkout.uncommitted } }
}

/** Whether the folder is still linked to a repository. An agent may have deleted or replaced `.git`. */
export const isIntact = (path: string): boolean => {
  const link = E.tryCatch(() => readFileSync(join(path, '.git'), 'utf8'), String)
  const target = E.isRight(link) ? /^gitdir: (.*)/.exec(link.right)?.[1] : undefined
  return target !== undefined && existsSync(resolve(path, target))
}

/** Links a worktree's files to the repository again or, if they are gone, brings back its snapshot. */
export const restoreWorktree = async (
  repo: string,
  { path, branch, base }: Worktree,
  snapshot: string | null,
): Promise<void> => {
  if (isIntact(path)) return
  const tip =
    (await commitOf(repo, `refs/heads/${branch}`)) ??
    (snapshot && (await commitOf(repo, `${snapshot}^`))) ??
    (await commitOf(repo, base.commit))
  if (!tip) throw new Error(`${repo} no longer has the branch ${branch}. The files are in ${path}.`)
  const files = (await readdir(path).catch((): string[] => [])).filter((name) => name !== '.git')
  const aside = `${path}.aside-${Date.now()}`
  if (existsSync(path)) await rename(path, aside)
  try {
    await removeWorktree(repo, path)
    await git(repo, [
      'worktree',
      'add',
      '--quiet',
      '--no-checkout',
      '--force',
      '-B',
      branch,
      path,
      tip,
    ])
  } catch (error) {
    if (existsSync(aside)) await rename(aside, path)
    throw error
  }
  for (const name of files) await rename(join(aside, name), join(path, name))
  // What stays aside is a repository that an agent made in place of the link.
  await rmdir(aside).catch(() => undefined)
  if (files.length === 0)
    await git(path, ['read-tree', '--reset', '-u', snapshot ?? tip], confinedTo(path))
  await git(path, ['reset', '--quiet'], confinedTo(path))
}
