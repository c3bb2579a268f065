// Plans and creates worktrees, and brings their folders to what the caller has recorded.
import { existsSync } from 'node:fs'
import { gitIn, linesOf, withGit, type Git } from './command.js'
import { commitOf, emptyBase, isAncestor, tipOf } from './commits.js'
import type { GitTask } from './error.js'
import { linkFolder, removeFolder } from './link.js'
import { folderQueue } from './queues.js'
import { isReplaced, replacedCommits } from './replaced-commits.js'
import { readCheckout, type Uncommitted } from './repository.js'
import { lendToSandbox } from './sandbox-exchange.js'
import { findSandboxFolder } from './sandbox-folder.js'
import { rewindFiles, setAside } from './set-aside.js'
import { isIndexReadable } from './staging.js'
import { updateSubmodules } from './submodules.js'
import { snapshotWithBranch } from './three-way.js'
import { commitFiles, createIndex, resetIndex, setFiles } from './worktree-files.js'
import { gitInWorktree, isUpToDate, localSnapshots, markUpToDate } from './worktree.js'
import type { Worktree } from './worktree.js'

/** Where a worktree's branch begins. */
interface Base {
  readonly branch: string | null
  readonly commit: string
  /** What was uncommitted in the user's checkout, and so is not in the worktree. */
  readonly leftOut: Uncommitted
  /** How many commits the branch lacked of its upstream, as last fetched. Null if none. */
  readonly behind: { readonly upstream: string; readonly commits: number } | null
}

interface WorktreeRequest {
  readonly repo: string
  /** The branch is `baton/<name>`, or `baton-<name>` where a branch `baton` rules that out. */
  readonly name: string
  /** A base that is settled already. Without it, the base is the tip of `baseBranch`. */
  readonly base: Base | null
  /** Null for whatever the checkout is on. */
  readonly baseBranch: string | null
}

const behindUpstream = async (git: Git, branch: string | null): Promise<Base['behind']> => {
  const format = '--format=%(refname) %(upstream:short) %(upstream:track)'
  const listed = branch
    ? linesOf(await git.output(['for-each-ref', format, `refs/heads/${branch}`]))
    : []
  const own = listed.find((line) => line.startsWith(`refs/heads/${branch} `))
  const [, upstream, commits] = / (\S+) \[.*behind (\d+)\]$/.exec(own ?? '') ?? []
  return upstream ? { upstream, commits: Number(commits) } : null
}

const chooseBase = async (git: Git, baseBranch: string | null): Promise<Base> => {
  const { branch, head, uncommitted } = await readCheckout(git)
  const behind = await behindUpstream(git, baseBranch ?? branch)
  if (baseBranch === null || baseBranch === branch) {
    const commit = head ?? (await emptyBase(git))
    return { branch, commit, leftOut: uncommitted, behind }
  }
  const commit = await tipOf(git, baseBranch)
  if (!commit) throw new Error(`${git.cwd} no longer has the branch ${baseBranch}.`)
  return { branch: baseBranch, commit, leftOut: { count: 0, files: [] }, behind }
}

/** Chooses a new worktree's branch and base. In a repository with no commit, the base is an empty one. */
export const planWorktree = (
  { repo, name, base, baseBranch }: WorktreeRequest,
  signal: AbortSignal,
): GitTask<{ readonly branch: string; readonly base: Base }> =>
  withGit(repo, signal, async (git) => ({
    base: base ?? (await chooseBase(git, baseBranch)),
    branch: (await tipOf(git, 'baton')) ? `baton-${name}` : `baton/${name}`,
  }))

/** Whether the snapshot comes from a rewind, and moving to its parent drops only what that replaces. */
const canRewind = async (
  git: Git,
  snapshot: string,
  tips: readonly (string | null)[],
): Promise<boolean> => {
  if ((await replacedCommits(git, snapshot)).length === 0) return false
  for (const tip of new Set(tips))
    if (
      tip &&
      !(await isAncestor(git, tip, `${snapshot}^`)) &&
      !(await isReplaced(git, snapshot, tip))
    )
      return false
  return true
}

const checkOutSnapshot = async (git: Git, worktree: Worktree, snapshot: string): Promise<void> => {
  const { branch } = worktree
  const [head, parent] = [await commitOf(git, 'HEAD'), await commitOf(git, `${snapshot}^`)]
  if (parent && (await canRewind(git, snapshot, [head, branch && (await tipOf(git, branch))]))) {
    // What is ignored, and what is a submodule, depends on the index, which is about to go back.
    if (await isIndexReadable(git)) await setAside(git, snapshot)
    // The agent may have switched to one of the user's branches, which must not move.
    await git.output(
      branch
        ? ['symbolic-ref', 'HEAD', `refs/heads/${branch}`]
        : ['update-ref', '--no-deref', 'HEAD', parent],
    )
    await resetIndex(git, parent)
    return rewindFiles(git, worktree, snapshot)
  }
  // A snapshot's parent is ahead of HEAD after a commit on another machine, or one for a merge.
  if (head && parent && head !== parent && (await isAncestor(git, head, parent)))
    await resetIndex(git, parent)
  await setFiles(git, worktree, snapshot)
}

const updateFiles = async (worktree: Worktree, signal: AbortSignal): Promise<void> => {
  const { repo, path, branch, base, snapshot } = worktree
  const [inRepo, inWorktree] = [gitIn(repo, signal), gitInWorktree(path, signal)]
  const isNew = localSnapshots(path).length === 0
  if (snapshot && !(await commitOf(inRepo, snapshot))) {
    if (!isNew) return
    throw new Error(`${repo} does not have the task's snapshot ${snapshot}.`)
  }
  if (isNew) await createIndex(inWorktree, { checkOut: true })
  else await commitFiles(worktree, 'replaced', signal)
  const wanted = isNew && snapshot ? await snapshotWithBranch(inRepo, branch, snapshot) : snapshot
  if (wanted) await checkOutSnapshot(inWorktree, worktree, wanted)
  await updateSubmodules(inRepo, inWorktree, { base, commit: wanted ?? base })
  // A workflow's sandbox may be running, and work in this folder next.
  await lendToSandbox(worktree, signal)
  markUpToDate(worktree)
}

export const restore = (worktree: Worktree, signal: AbortSignal): Promise<void> => {
  const job = async (): Promise<void> => {
    await linkFolder(worktree, signal)
    if (!isUpToDate(worktree)) await updateFiles(worktree, signal)
  }
  return folderQueue(worktree.path, job, signal)
}

/**
 * Makes sure that the folder is a worktree with the recorded snapshot's files, or later edits of
 * them. Files that it replaces are committed first. It runs no git when all is in order.
 */
export const restoreWorktree = (worktree: Worktree, signal: AbortSignal): GitTask<void> =>
  withGit(worktree.repo, signal, () => restore(worktree, signal))

/**
 * Makes a worktree that nobody has worked in, and first removes what an interrupted try left of it.
 * Pass `resetBranch` when `planWorktree` chose the base: a leftover branch may be at an older base,
 * and a merge from there would undo what came since.
 */
export const createWorktree = (
  worktree: Worktree,
  { resetBranch }: { readonly resetBranch: boolean },
  signal: AbortSignal,
): GitTask<void> =>
  withGit(worktree.repo, signal, async (git) => {
    if (existsSync(worktree.path) || findSandboxFolder(worktree.path))
      await removeFolder(worktree, signal)
    if (resetBranch && worktree.branch)
      await git.output(['update-ref', '-d', `refs/heads/${worktree.branch}`])
    await restore(worktree, signal)
  })
