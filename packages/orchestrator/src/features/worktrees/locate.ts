import { mkdir } from 'node:fs/promises'
import { basename, join } from 'node:path'
import { isInsideWorktree } from '@baton/agents'
import { findParallelWorktree } from '@baton/domain'
import { sandboxedParallelPath, type WorkSource, type Worktree } from '@baton/git'
import type { Fallible } from '../../engine/failure.js'
import { inQueue } from '../../engine/waiting.js'
import type { Ports } from '../../ports/ports.js'
import type { LocalTask } from '../../ports/tasks.js'

/** The task's own worktree, or the parallel one of that name, as it is on record. Null until there is one. */
export const worktreeOf = (task: LocalTask, name: string | null = null): Worktree | null => {
  const { id: refFolder, repoPath: repo, worktreesFolder, worktree, base, snapshot } = task
  if (!worktree || !base) return null
  const path = worktreesFolder ? join(worktreesFolder, basename(worktree.path)) : worktree.path
  const own = {
    repo,
    path,
    branch: worktree.branch,
    base: base.commit,
    snapshot,
    refFolder,
    isSandboxed: task.sandbox,
  }
  const parallel = findParallelWorktree(task, name)
  if (!parallel) return own
  const number = task.parallelWorktrees.indexOf(parallel) + 1
  const ownPath = parallel.isSandboxed ? sandboxedParallelPath(path, number) : `${path}.${number}`
  return { ...own, path: ownPath, branch: null, snapshot: parallel.snapshot }
}

/** The work in one of the task's worktrees, with what git needs to know of its past. Null until there is any. */
export const workSourceOf = (task: LocalTask, name: string | null = null): WorkSource | null => {
  const { id: refFolder, repoPath: repo, base, snapshot, merges, conflicts } = task
  if (!base) return null
  const noFolder = { repo, path: null, branch: null, base: base.commit, snapshot, refFolder }
  const [start, baseBranch] = [task.startCommit ?? base.commit, task.merged?.branch ?? base.branch]
  return {
    ...(worktreeOf(task, name) ?? noFolder),
    start,
    baseBranch,
    merges,
    conflicts,
    taskId: task.id,
    forgeMerge: task.forgeMerge,
  }
}

/** Where a task's agents work in a worktree. The folder is made if git has no file in it. */
export const workingFolder = async (worktree: string, folder: string | null): Promise<string> => {
  if (folder && !isInsideWorktree(worktree, folder))
    throw new Error(`The task's folder ${folder} is a link that leads out of its worktree.`)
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
