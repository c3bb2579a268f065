import { existsSync } from 'node:fs'
import { readdir, rename, rm, rmdir } from 'node:fs/promises'
import { join } from 'node:path'
import { firstLine, slugOf, type Base, type FactOf, type TaskState } from '@baton/shared/internal'
import { askGit, commitOf, commitTree, git, isAncestor, tipOf } from './git.js'
import { inspectCheckout } from './repository.js'
import { confinedTo, heldIn, isCurrent, isIntact, isLink, noteHeld, type Site } from './site.js'
import { beginIndex, setFiles, takeSnapshot } from './snapshot.js'
import { withBranch } from './three-way.js'

const ID_CHARS = 8

/** Removes the folder and git's note of it. `rm` deletes a link without following it. */
export const removeWorktree = async (repo: string, path: string): Promise<void> => {
  await rm(path, { recursive: true, force: true, maxRetries: 3 })
  if (existsSync(repo)) await askGit(repo, ['worktree', 'remove', '--force', '--force', path])
}

/** In a repository with no commit, a task's branch begins at an empty one of its own. */
const emptyCommit = async (repo: string): Promise<string> =>
  commitTree(repo, await git(repo, ['mktree']), [], 'Begin with no files')

const baseFor = async (repo: string, asked: string | null): Promise<Base> => {
  const { branch, head, uncommitted } = await inspectCheckout(repo)
  if (asked === null || asked === branch)
    return { branch, commit: head ?? (await emptyCommit(repo)), leftOut: uncommitted }
  const commit = await tipOf(repo, asked)
  if (!commit) throw new Error(`${repo} no longer has the branch ${asked}.`)
  return { branch: asked, commit, leftOut: { count: 0, files: [] } }
}

/** Chooses a task's folder, branch and base. A fork or an import already has its base. */
export const planWorktree = async (
  root: string,
  { id, repo, description, files }: TaskState,
): Promise<FactOf<'WorktreeCreated'>> => {
  const name = `${slugOf(firstLine(description)) || 'task'}-${id.slice(0, ID_CHARS)}`
  const base = files.base ?? (await baseFor(repo, files.askedBranch))
  // git cannot have both a branch `baton` and branches under `baton/`.
  const branch = `baton${(await tipOf(repo, 'baton')) ? '-' : '/'}${name}`
  return { type: 'WorktreeCreated', branch, path: join(root, name), base, onWorkers: false }
}

/** Makes the worktree, around whatever files are in its place, and says whether there were any. */
const link = async ({ repo, path, branch, base, snapshot }: Site): Promise<boolean> => {
  const branchTip = branch && (await tipOf(repo, branch))
  const tip =
    branchTip ??
    (snapshot && (await commitOf(repo, `${snapshot}^`))) ??
    (await commitOf(repo, base))
  if (!tip) throw new Error(`${repo} does not have the commit ${base}, which the task began from.`)
  if (isLink(path)) await rm(path)
  const files = (await readdir(path).catch((): string[] => [])).filter((name) => name !== '.git')
  const aside = `${path}.aside-${Date.now()}`
  if (existsSync(path)) await rename(path, aside)
  try {
    await removeWorktree(repo, path)
    const head = branch
      ? branchTip
        ? [path, branch]
        : ['-b', branch, path, tip]
      : ['--detach', path, tip]
    await git(repo, ['worktree', 'add', '--quiet', '--no-checkout', '--force', ...head])
  } catch (error) {
    if (existsSync(aside)) await rename(aside, path)
    throw error
  }
  if (files.length > 0) noteHeld(path, snapshot ?? base, 'only')
  for (const name of files) await rename(join(aside, name), join(path, name))
  // What stays aside is a repository that an agent made in place of the link.
  await rmdir(aside).catch(() => undefined)
  return files.length > 0
}

/** Links a folder to the repository, if it is not. Only one of these may run in a repository at a time. */
export const linkWorktree = async (site: Site): Promise<void> => {
  if (!isIntact(site.path) && (await link(site))) await beginIndex(site.path, false)
}

/** Brings a linked folder that is new or behind to the files on record. What it had is kept in git. */
export const catchUp = async (site: Site, signal?: AbortSignal): Promise<void> => {
  const { taskId, repo, path, snapshot, base } = site
  if (isCurrent(site)) return
  if (snapshot && !(await commitOf(repo, snapshot))) {
    if (heldIn(path).length > 0) return
    throw new Error(`${repo} does not have the task's snapshot ${snapshot}.`)
  }
  const isNew = heldIn(path).length === 0
  await (isNew ? beginIndex(path, true, signal) : takeSnapshot(path, `${taskId}/replaced`, signal))
  const files = isNew ? await withBranch(site) : snapshot
  // An agent may have committed on another machine.
  const [head, ahead] = [await commitOf(path, 'HEAD'), files && (await commitOf(repo, `${files}^`))]
  if (head && ahead && head !== ahead && (await isAncestor(repo, head, ahead)))
    await git(path, ['reset', '--quiet', ahead], confinedTo(path))
  if (files) await setFiles(path, files, signal)
  noteHeld(path, snapshot ?? base, 'only')
}
