// Stages all of a worktree's files in a temporary index, so that what the agent has staged stays staged.
import { randomUUID } from 'node:crypto'
import { existsSync } from 'node:fs'
import { copyFile, realpath, rm, stat, utimes } from 'node:fs/promises'
import { join, relative } from 'node:path'
import type { CommandResult } from '@baton/process'
import { ABSENT, rawChanges, removed, setEntries, SYMLINK } from './changes.js'
import type { Change, Entry } from './changes.js'
import { commandError, gitIn, type Git } from './command.js'
import { DISK_FULL } from './error.js'
import { clearFlags, isSparse, listFlagged, trackIgnoredFiles } from './hidden-files.js'
import { NESTING_LIMIT, openNestedRepositories } from './nested.js'
import { unstageUntouched } from './untouched.js'
import { copiedPaths, inGitDir, type Worktree } from './worktree.js'

export const withTemporaryIndex = async <A>(
  worktree: Git,
  use: (git: Git, index: string) => Promise<A>,
): Promise<A> => {
  const index = inGitDir(worktree.cwd, `index.baton-${randomUUID()}`)
  const git = worktree.with({ env: { GIT_INDEX_FILE: index } })
  return use(git, index).finally(() => rm(index, { force: true }))
}

/** The copy keeps the index's time, by which git knows which of its entries are too fresh to trust. */
export const copyIndex = async (index: string, copy: string): Promise<void> => {
  const info = await stat(index).catch(() => null)
  if (!info) return
  await copyFile(index, copy)
  await utimes(copy, info.atime, Math.floor(info.mtimeMs / 1000))
}

/** Code 1 means that some path could not be added, such as a nested repository with no commit. */
export const addAll = async (
  git: Git,
  pathspecs: readonly string[] = [],
): Promise<CommandResult> => {
  const added = await git.run(['add', '--all', '--sparse', '--ignore-errors', '--', ...pathspecs])
  const couldNotWrite = DISK_FULL.test(added.stderr) || added.stderr.includes('File too large')
  if ((added.code !== 0 && added.code !== 1) || couldNotWrite)
    throw commandError('git add failed:', added)
  return added
}

/** Fills an index from HEAD, and writes no file. What a sparse checkout leaves out does not count as deleted. */
export const readHead = async (git: Git): Promise<void> => {
  await git.output(['read-tree', '--reset', 'HEAD'])
  if (await isSparse(git)) await git.output(['sparse-checkout', 'reapply'])
}

/** Starting from the worktree's own index spares hashing unchanged files. If that is lost or damaged, HEAD serves. */
const addAllFirst = async (git: Git, index: string, origin: Origin): Promise<CommandResult> => {
  const fromHead = async (): Promise<CommandResult> => {
    await rm(index, { force: true })
    await readHead(git)
    if (origin.snapshot) await trackIgnoredFiles(git, origin.snapshot)
    return addAll(git)
  }
  await copyIndex(inGitDir(git.cwd, 'index'), index)
  if (!existsSync(index)) return fromHead()
  const adding = addAll(git).catch(async (error: unknown) => {
    if (await isIndexReadable(git)) throw error
    return fromHead()
  })
  const [added, flagged] = await Promise.all([adding, listFlagged(git)]).finally(() => adding)
  return (await clearFlags(git, flagged)) ? addAll(git) : added
}

export const isIndexReadable = async (git: Git): Promise<boolean> =>
  (await git.outputOrNull(['ls-files', '--unmerged'])) !== null

/** Whether a symlink leads to something in the checkout that git ignores there, such as `node_modules`. */
const linksToIgnored = async (checkout: Git, link: string): Promise<boolean> => {
  const target = relative(checkout.cwd, await realpath(link).catch(() => '/'))
  const isInside = target !== '' && !target.startsWith('../')
  return isInside && (await checkout.outputOrNull(['check-ignore', `./${target}`])) !== null
}

/** What was copied or linked from the user's checkout is no part of the work, and may be secret. */
const unstageBorrowed = async (
  git: Git,
  repo: string,
  changes: readonly Change[],
): Promise<boolean> => {
  const copied = copiedPaths(git)
  const borrowed: Entry[] = []
  for (const change of changes.filter(({ old }) => old.mode === ABSENT)) {
    const { path, mode } = change
    const isCopy = copied.some((it) => path === it || path.startsWith(`${it}/`))
    if (
      isCopy ||
      (mode === SYMLINK && (await linksToIgnored(gitIn(repo, git.signal), join(git.cwd, path))))
    )
      borrowed.push(removed(change))
  }
  await setEntries(git, borrowed)
  return borrowed.length > 0
}

export interface StagedFiles {
  readonly tree: string
  /** What git said of the files that it could not read, or null if it has them all. */
  readonly skipped: string | null
}

export type Origin = Pick<Worktree, 'repo' | 'base' | 'snapshot'>

/** Corrects what `git add` has put in a temporary index, and writes its tree. */
export const finishStaging = async (
  git: Git,
  { repo, base }: Pick<Origin, 'repo' | 'base'>,
  firstAdded: CommandResult,
  pathspecs: readonly string[] = [],
): Promise<StagedFiles> => {
  let added = firstAdded
  for (let depth = 0; ; depth++) {
    // Nearly always the index needs no correction, and its tree is the result.
    const writing = git.output(['write-tree'])
    const [firstTree, changes] = await Promise.all([
      writing,
      rawChanges(git, 'diff-index', '--cached', base),
    ]).finally(() => writing)
    const others =
      added.code === 0
        ? []
        : await git.list(['ls-files', '-z', '--others', '--exclude-standard', '--', ...pathspecs])
    const unborn = others.filter((path) => path.endsWith('/')).map((path) => path.slice(0, -1))
    const nested = await openNestedRepositories(git, base, changes, unborn)
    if (nested === 'opened' && depth < NESTING_LIMIT) {
      added = await addAll(git, pathspecs)
      continue
    }
    if (nested === 'opened')
      throw new Error(`Repositories are nested more than ${NESTING_LIMIT} deep in ${git.cwd}.`)
    const corrections = [
      nested === 'relinked',
      await unstageBorrowed(git, repo, changes),
      await unstageUntouched(git, base, changes),
    ]
    const tree = corrections.includes(true) ? await git.output(['write-tree']) : firstTree
    return { tree, skipped: added.code === 0 ? null : added.stderr.trim() }
  }
}

/** Fills a temporary index with the tracked and untracked files, as they are now. */
export const stageAll = async (git: Git, index: string, origin: Origin): Promise<StagedFiles> =>
  finishStaging(git, origin, await addAllFirst(git, index, origin))
