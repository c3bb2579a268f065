// Adds a folder to a repository's worktrees, and takes it off again.
import { existsSync } from 'node:fs'
import { readdir, rename, rm, rmdir } from 'node:fs/promises'
import { join } from 'node:path'
import { gitIn, type Git } from './command.js'
import { commitOf, tipOf } from './commits.js'
import { repositoryQueue } from './queues.js'
import { createIndex } from './worktree-files.js'
import { gitInWorktree, isLinked, isSymlink, markUpToDate, type Worktree } from './worktree.js'

/** `rm` deletes a symlink without following it. */
const remove = async (git: Git, path: string): Promise<void> => {
  await rm(path, { recursive: true, force: true, maxRetries: 3 })
  if (existsSync(git.cwd)) await git.run(['worktree', 'remove', '--force', '--force', path])
}

/** The arguments that tell `git worktree add` where the folder goes and what its HEAD is. */
const placement = async (git: Git, worktree: Worktree): Promise<readonly string[]> => {
  const { repo, path, branch, base, snapshot } = worktree
  if (branch && (await tipOf(git, branch))) return [path, branch]
  const head = (snapshot && (await commitOf(git, `${snapshot}^`))) ?? (await commitOf(git, base))
  if (!head) throw new Error(`${repo} does not have the commit ${base}, which the task began from.`)
  return branch ? ['-b', branch, path, head] : ['--detach', path, head]
}

/** git adds only an empty folder, so any files that are there wait beside it meanwhile. */
const link = async (git: Git, worktree: Worktree): Promise<void> => {
  const { path } = worktree
  if (isLinked(path)) return
  const where = await placement(git, worktree)
  if (isSymlink(path)) await rm(path)
  const files = (await readdir(path).catch((): string[] => [])).filter((name) => name !== '.git')
  const aside = `${path}.aside-${Date.now()}`
  if (existsSync(path)) await rename(path, aside)
  try {
    await remove(git, path)
    await git.output(['worktree', 'add', '--quiet', '--no-checkout', '--force', ...where])
    if (files.length > 0) await createIndex(gitInWorktree(path, git.signal), { checkOut: false })
  } catch (error) {
    await rm(path, { recursive: true, force: true })
    if (existsSync(aside)) await rename(aside, path)
    throw error
  }
  if (files.length > 0) markUpToDate(worktree)
  for (const name of files) await rename(join(aside, name), join(path, name))
  // The folder stays if it holds a repository that someone made in place of the `.git` file.
  await rmdir(aside).catch(() => undefined)
}

/** Makes the folder a worktree if it is not one. Files that are in it stay, and none is checked out. */
export const linkFolder = async (worktree: Worktree, signal: AbortSignal): Promise<void> => {
  const { repo, path } = worktree
  if (!isLinked(path))
    await repositoryQueue(repo, () => link(gitIn(repo, signal), worktree), signal)
}

export const removeFolder = ({ repo, path }: Worktree, signal: AbortSignal): Promise<void> =>
  repositoryQueue(repo, () => remove(gitIn(repo, signal), path), signal)
