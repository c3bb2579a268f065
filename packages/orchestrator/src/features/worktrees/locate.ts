import { mkdir } from 'node:fs/promises'
import { basename, join } from 'node:path'
import { findParallelWorktree } from '@baton/domain'
import type { WorkSource, Worktree } from '@baton/git'
import type { Fallible } from '../../engine/failure.js'
import { inQueue } from '../../engine/waiting.js'
import type { Ports } from '../../ports/ports.js'
import type { LocalTask } from '../../ports/tasks.js'

/** The task's own worktree, or the parallel one of that name, as it is on record. Null until there is one. */
export const worktreeOf = (task: LocalTask, name: string | null = null): Worktree | null => {
  const { id: refFolder, repoPath: repo, worktreesFolder, worktree, base, snapshot } = task
  if (!worktree || !base) return null
  const path = worktreesFolder ? join(worktreesFolder, basename(worktree.path)) : worktree.path
  const own = { repo, path, branch: worktree.branch, base: base.commit, snapshot, refFolder }
  const parallel = findParallelWorktree(task, name)
  if (!parallel) return own
  const number = task.parallelWorktrees.indexOf(parallel) + 1
  return { ...own, path: `${path}.${number}`, branch: null, snapshot: parallel.snapshot }
}

/** The work in one of the task's worktrees, with what git needs to know of its past. Null until there is any. */
export const workSourceOf = (task: LocalTask, name: string | null = null): WorkSource | null => {
  const { id: refFolder, repoPath: repo, base, snapshot, merges, conflicts } = task
  if (!base) return null
  const noFolder = { repo, path: null, branch: null, base: base.commit, snapshot, refFolder }
  const [start, baseBranch] = [task.startCommit ?? base.commit, task.merged?.branch ?? base.branch]
  return { ...(worktreeOf(task, name) ?? noFolder), start, baseBranch, merges, conflicts }
}

/** Where a task's agents work in a worktree. The folder is made if git has no file in it. */
export const workingFolder = async (worktree: string, folder: string | null): Promise<string> => {
  if (folder) await mkdir(join(worktree, folder), { recursive: true })
  return join(worktree, folder ?? '')
}

/** Names one worktree of one task. A null `name` is the task's own. */
export interface WorktreeId {
  readonly taskId: string
  readonly name: string | null
}

/** Runs `work` once nothing else on this server is using the worktree. */
export const inWorktree = <A>(
  { worktreeQueue }: Ports<'worktreeQueue'>,
  { taskId, name }: WorktreeId,
  work: Fallible<A>,
  signal?: AbortSignal,
): Fallible<A> => inQueue(worktreeQueue, `${taskId} ${name}`, work, signal)
