// The user's checkout of a branch that is about to move, and what is in the way there.
import { existsSync, readFileSync, realpathSync } from 'node:fs'
import { join, resolve } from 'node:path'
import { findInCheckout, parentFolders } from './backups.js'
import { ABSENT, changedPaths, rawChanges } from './changes.js'
import { commandError, gitIn, type Git } from './command.js'
import { Refusal } from './error.js'
import { uncommittedFiles } from './repository.js'

/** A branch is to go from `parent` to `commit`. `parent` is null for a branch with no commit yet. */
export interface BranchMove {
  readonly branch: string
  readonly parent: string | null
  readonly commit: string
}

interface ListedCheckout {
  readonly path: string
  /** Null while HEAD is detached. */
  readonly ref: string | null
}

/**
 * Where the git folder is kept apart, as for a submodule, git lists it in place of the first checkout.
 * It may know that checkout's path, and else Baton does if it is working there.
 */
const locate = async (git: Git, listed: string): Promise<string | null> => {
  if (!existsSync(listed) || existsSync(join(listed, '.git'))) return listed
  const ownGitDir = await git.output(['rev-parse', '--absolute-git-dir'])
  if (ownGitDir === listed) return git.cwd
  const configured = await git.with({ cwd: listed }).outputOrNull(['config', 'core.worktree'])
  return configured && resolve(listed, configured)
}

const listCheckouts = async (git: Git, branch: string): Promise<readonly ListedCheckout[]> => {
  const entries = (await git.output(['worktree', 'list', '--porcelain', '-z'])).split('\0\0')
  const checkouts: ListedCheckout[] = []
  for (const [index, lines] of entries
    .filter(Boolean)
    .map((it) => it.split('\0'))
    .entries()) {
    const listed = lines[0]?.slice('worktree '.length) ?? ''
    const ref = lines.find((line) => line.startsWith('branch '))?.slice('branch '.length) ?? null
    const path = index === 0 ? await locate(git, listed) : listed
    const detail = `${branch} is checked out in a folder that git does not name. Merge from that folder.`
    if (!path && ref === `refs/heads/${branch}`) throw new Refusal('checkout', detail)
    if (path && existsSync(join(path, '.git'))) checkouts.push({ path, ref })
  }
  return checkouts
}

/** The folder in which the branch is checked out. */
export const findCheckout = async (git: Git, branch: string): Promise<string | null> =>
  (await listCheckouts(git, branch)).find(({ ref }) => ref === `refs/heads/${branch}`)?.path ?? null

/** A folder in which the branch is checked out, apart from `own`. */
export const findOtherCheckout = async (
  git: Git,
  branch: string,
  own: string,
): Promise<string | null> => {
  const isOther = ({ path, ref }: ListedCheckout): boolean =>
    ref === `refs/heads/${branch}` && realpathSync(path) !== realpathSync(own)
  return (await listCheckouts(git, branch)).find(isOther)?.path ?? null
}

/** Whether git is halfway through a merge, rebase, cherry-pick or revert of `branchRef` there. */
const isBusyWith = async (
  { path, ref }: ListedCheckout,
  branchRef: string,
  signal: AbortSignal,
): Promise<boolean> => {
  // A rebase detaches HEAD, so a detached checkout may be at work on the branch too.
  if (ref !== null && ref !== branchRef) return false
  const gitDir = (await gitIn(path, signal).outputOrNull(['rev-parse', '--git-dir'])) ?? '.git'
  const existing = (...names: readonly string[]): readonly string[] =>
    names.map((name) => resolve(path, gitDir, name)).filter(existsSync)
  const rebases = existing('rebase-merge/head-name', 'rebase-apply/head-name')
  return (
    rebases.some((file) => readFileSync(file, 'utf8').trim() === branchRef) ||
    (ref !== null && existing('MERGE_HEAD', 'CHERRY_PICK_HEAD', 'REVERT_HEAD').length > 0)
  )
}

/** The user's files that going from `from` to `to` would overwrite. git itself does not spare ignored ones. */
const filesInTheWay = async (git: Git, from: string, to: string): Promise<readonly string[]> => {
  const kindOf = (path: string): 'folder' | 'file' | null => {
    const info = findInCheckout(git.cwd, path)
    return info && (info.isDirectory() ? 'folder' : 'file')
  }
  const changes = await rawChanges(git, 'diff-tree', from, to)
  const touched = new Set(changes.map(({ path }) => path))
  const added = changes.filter(({ old }) => old.mode === ABSENT).map(({ path }) => path)
  const changedOrDeleted = new Set(
    changes.flatMap(({ old, path }) => (old.mode === ABSENT ? [] : path)),
  )
  const edited = (await uncommittedFiles(git, '-uno', '--ignore-submodules')).filter((path) =>
    touched.has(path),
  )
  const untracked = [...added, ...added.flatMap(parentFolders)].filter(
    (path) => kindOf(path) === 'file' && !changedOrDeleted.has(path),
  )
  const folders = added.filter((path) => kindOf(path) === 'folder')
  const listUntracked = ['--literal-pathspecs', 'ls-files', '-z', '--others', '--', ...folders]
  const inFolders = folders.length > 0 ? await git.list(listUntracked) : []
  return [...new Set([...edited, ...untracked, ...inFolders])].sort()
}

/** Refuses while git is halfway through a merge or rebase of the branch, in any checkout. */
export const checkNotBusy = async (git: Git, branch: string): Promise<void> => {
  for (const checkout of await listCheckouts(git, branch))
    if (await isBusyWith(checkout, `refs/heads/${branch}`, git.signal)) {
      const detail = `A merge or rebase of ${branch} is under way in ${checkout.path}. Finish it first.`
      throw new Refusal('checkout', detail)
    }
}

/** Whether the index has a merge's changes already, as format 1 left it after a crash. */
export const isStaged = async (checkout: Git, from: string, to: string): Promise<boolean> => {
  const touched = await changedPaths(checkout, from, to)
  const unstaged = await rawChanges(checkout, 'diff-index', '--cached', to)
  return !unstaged.some(({ path }) => touched.has(path))
}

/** It only reads, and so needs no lock on the checkout. */
export const checkNothingInTheWay = async (
  checkout: Git,
  from: string,
  to: string,
): Promise<void> => {
  const files = await filesInTheWay(checkout, from, to)
  const detail = `The merge would overwrite your uncommitted work in ${checkout.cwd}. Commit it, stash it or move it first.`
  if (files.length > 0) throw new Refusal('checkout', detail, { files })
}

/** Refuses unless the checkout's files can go from one commit to another with no harm to the user's work. */
export const checkFilesCanMove = async (checkout: Git, from: string, to: string): Promise<void> => {
  await checkout.run(['update-index', '-q', '--refresh'])
  await checkNothingInTheWay(checkout, from, to)
  const tried = await checkout.run(['read-tree', '-m', '-u', '--dry-run', from, to])
  if (tried.code !== 0)
    throw new Refusal(
      'checkout',
      commandError(`${checkout.cwd} cannot take the merge.`, tried).message,
    )
}
