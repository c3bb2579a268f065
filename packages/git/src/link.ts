// Adds a folder to a repository's worktrees, and takes it off again.
import { existsSync } from 'node:fs'
import { mkdir, readdir, rename, rm, rmdir, symlink } from 'node:fs/promises'
import { basename, dirname, join } from 'node:path'
import { gitIn, linesOf, type Git } from './command.js'
import { commitOf, tipOf } from './commits.js'
import { repositoryQueue } from './queues.js'
import { takeBackFromSandbox } from './sandbox-exchange.js'
import { tidySandboxFolder } from './sandbox-folder.js'
import { createSandboxFolder } from './sandbox-git.js'
import { createIndex } from './worktree-files.js'
import { gitInWorktree, inGitDir, isLinked, isSymlink, markUpToDate } from './worktree.js'
import type { Worktree } from './worktree.js'

/** The second `--force` replaces what git still knows of an earlier folder there, even a locked one. */
const ADD = ['worktree', 'add', '--quiet', '--no-checkout', '--force', '--force']

/** The arguments that tell `git worktree add` where the folder goes and what its HEAD is. */
const placement = async (git: Git, worktree: Worktree): Promise<readonly string[]> => {
  const { repo, path, branch, base, snapshot } = worktree
  if (branch && (await tipOf(git, branch))) return [path, branch]
  const head = (snapshot && (await commitOf(git, `${snapshot}^`))) ?? (await commitOf(git, base))
  if (!head) throw new Error(`${repo} does not have the commit ${base}, which the task began from.`)
  return branch ? ['-b', branch, path, head] : ['--detach', path, head]
}

/** What git itself, LFS or Baton keeps in a git folder. */
const GITS_OWN =
  /^([A-Z_]+|baton.*|branches|commondir|config.*|description|fsmonitor.*|gc\..*|gitdir|hooks|index.*|info|lfs|locked|logs|modules|objects|packed-refs|rebase-.*|refs|reftable|rr-cache|sequencer|shallow|sharedindex.*|worktrees|.*\.lock)$/

/** A filter such as git-crypt looks for its key in the git folder, and a new worktree has one of its own. */
const shareFilterKeys = async (git: Git, path: string): Promise<void> => {
  const dirs = ['--path-format=absolute', '--git-dir', '--git-common-dir']
  const others: string[] = []
  for (const gitDir of linesOf(await git.output(['rev-parse', ...dirs])))
    for (const name of await readdir(gitDir))
      if (!GITS_OWN.test(name)) others.push(join(gitDir, name))
  if (others.length === 0 || !(await git.outputOrNull(['config', '--get-regexp', '^filter\\.'])))
    return
  for (const other of others) {
    const link = inGitDir(path, basename(other))
    if (!existsSync(link)) await symlink(other, link)
  }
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
    // Without the folder above, git would not see that the earlier path is the same.
    await mkdir(dirname(path), { recursive: true })
    await git.output([...ADD, ...where])
    await shareFilterKeys(git, path)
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

/**
 * Makes the folder a worktree if it is not one. Files that are in it stay, and none is checked out.
 * What was committed in its sandbox comes to the repository.
 */
export const linkFolder = async (worktree: Worktree, signal: AbortSignal): Promise<void> => {
  const { repo, path } = worktree
  const git = gitIn(repo, signal)
  if (worktree.isSandboxed) await createSandboxFolder(git, path)
  if (isLinked(path)) await takeBackFromSandbox(worktree, signal)
  else await repositoryQueue(repo, () => link(git, worktree), signal)
}

export const removeFolder = async (
  { repo, path }: Pick<Worktree, 'repo' | 'path'>,
  signal: AbortSignal,
): Promise<void> => {
  const remove = async (): Promise<void> => {
    // It deletes a symlink without following it.
    await rm(path, { recursive: true, force: true, maxRetries: 3 })
    if (existsSync(repo))
      await gitIn(repo, signal).run(['worktree', 'remove', '--force', '--force', path])
  }
  await repositoryQueue(repo, remove, signal)
  await tidySandboxFolder(path)
}
