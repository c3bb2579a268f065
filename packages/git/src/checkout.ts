// The user's checkout of a branch that is about to move: what is in the way, and updating its files.
import { existsSync, lstatSync, readFileSync } from 'node:fs'
import { dirname, join, resolve } from 'node:path'
import * as E from 'fp-ts/lib/Either.js'
import { gitIn, type Git } from './command.js'
import { emptyTree } from './commits.js'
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

const listCheckouts = async (git: Git): Promise<readonly ListedCheckout[]> =>
  (await git.output(['worktree', 'list', '--porcelain', '-z']))
    .split('\0\0')
    .map((entry) => entry.split('\0'))
    .map((lines) => ({
      path: lines[0]?.slice('worktree '.length) ?? '',
      ref: lines.find((line) => line.startsWith('branch '))?.slice('branch '.length) ?? null,
    }))
    .filter(({ path }) => path !== '' && existsSync(join(path, '.git')))

/** The folder in which the branch is checked out. */
export const findCheckout = async (git: Git, branch: string): Promise<string | null> =>
  (await listCheckouts(git)).find(({ ref }) => ref === `refs/heads/${branch}`)?.path ?? null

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

const parentFolders = (path: string): readonly string[] =>
  dirname(path) === '.' ? [] : [dirname(path), ...parentFolders(dirname(path))]

/** The user's files that going from `from` to `to` would overwrite. git itself does not spare ignored ones. */
const filesInTheWay = async (git: Git, from: string, to: string): Promise<readonly string[]> => {
  const changed = (filter: string): Promise<readonly string[]> =>
    git.list(['diff-tree', '-r', '-z', '--name-only', `--diff-filter=${filter}`, from, to])
  const kindOf = (path: string): 'folder' | 'file' | null => {
    const info = E.tryCatch(() => lstatSync(join(git.cwd, path)), String)
    return E.isLeft(info) ? null : info.right.isDirectory() ? 'folder' : 'file'
  }
  const added = await changed('A')
  const changedOrDeleted = new Set(await changed('a'))
  const touched = new Set([...added, ...changedOrDeleted])
  // After a crash, this very merge may be written and staged, with the branch not moved.
  const unstaged = await git.list(['diff-index', '--cached', '-z', '--name-only', to])
  if (!unstaged.some((path) => touched.has(path))) return []
  const edited = (await uncommittedFiles(git, '-uno')).filter((path) => touched.has(path))
  const untracked = [...added, ...added.flatMap(parentFolders)].filter(
    (path) => kindOf(path) === 'file' && !changedOrDeleted.has(path),
  )
  const folders = added.filter((path) => kindOf(path) === 'folder')
  const listUntracked = ['--literal-pathspecs', 'ls-files', '-z', '--others', '--', ...folders]
  const inFolders = folders.length > 0 ? await git.list(listUntracked) : []
  return [...new Set([...edited, ...untracked, ...inFolders])].sort()
}

/** Takes a checkout's files and index from one commit to another, and keeps unrelated edits. */
export const switchFiles = async (
  git: Git,
  from: string,
  to: string,
  ...flags: readonly string[]
): Promise<void> => {
  await git.run(['update-index', '-q', '--refresh'])
  await git.output(['read-tree', '-m', '-u', ...flags, from, to])
}

/** Refuses unless the branch can move without harm to the user's work. Gives its checkout, if any. */
export const checkCanMove = async (git: Git, move: BranchMove): Promise<Git | null> => {
  const { branch, parent, commit } = move
  const checkouts = await listCheckouts(git)
  for (const checkout of checkouts)
    if (await isBusyWith(checkout, `refs/heads/${branch}`, git.signal)) {
      const detail = `A merge or rebase of ${branch} is under way in ${checkout.path}. Finish it first.`
      throw new Refusal('checkout', detail)
    }
  const path = checkouts.find(({ ref }) => ref === `refs/heads/${branch}`)?.path
  if (!path) return null
  const checkout = gitIn(path, git.signal)
  const from = parent ?? (await emptyTree(git))
  const files = await filesInTheWay(checkout, from, commit)
  if (files.length > 0) {
    const detail = `The merge would overwrite your uncommitted work in ${path}. Commit it, stash it or move it first.`
    throw new Refusal('checkout', detail, { files })
  }
  await switchFiles(checkout, from, commit, '--dry-run').catch((error: unknown) => {
    throw new Refusal('checkout', `${path} cannot take the merge. ${E.toError(error).message}`)
  })
  return checkout
}
