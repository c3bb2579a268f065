// Makes a task's worktrees, and gets them ready to work in.
import { join } from 'node:path'
import type { TaskState, WorktreeFact } from '@baton/domain'
import { createWorktree, planWorktree, removeWorktree, restoreWorktree } from '@baton/git'
import type { Worktree } from '@baton/git'
import { firstLine, slugOf } from '@baton/shared/internal'
import { pipe } from 'fp-ts/lib/function.js'
import * as TE from 'fp-ts/lib/TaskEither.js'
import { fromPromise, type Failure, type Fallible } from '../../engine/failure.js'
import { inQueue, neverAborted } from '../../engine/waiting.js'
import type { Ports } from '../../ports/ports.js'
import type { LocalTask, Tasks } from '../../ports/tasks.js'
import { writeAttachments } from '../attachments/files.js'
import { readConfig } from '../repositories/config.js'
import { worktreeOf, type WorktreeId } from './locate.js'
import { setUpWorktree } from './setup.js'

const ID_CHARS = 8

export type WorktreePorts = Ports<
  | 'tasks'
  | 'store'
  | 'repos'
  | 'agents'
  | 'activity'
  | 'machine'
  | 'workers'
  | 'server'
  | 'worktreeQueue'
>

export const recordWorktree = (
  tasks: Tasks,
  taskId: string,
  fact: WorktreeFact,
): Fallible<TaskState> => tasks.execute(taskId, { type: 'RecordWorktree', fact })

/** Where turns run on workers, only the record is made, and the folder waits until it is needed. */
const create = (
  { tasks, repos, workers, server }: WorktreePorts,
  task: LocalTask,
  signal: AbortSignal,
): Fallible<unknown> => {
  const { id, repoPath: repo, snapshot } = task
  const name = `${slugOf(firstLine(task.description)) || 'task'}-${id.slice(0, ID_CHARS)}`
  const path = join(server.dataDir, 'worktrees', name)
  return pipe(
    repos.refreshWithRetries(repo, signal),
    TE.flatMap(() =>
      planWorktree({ repo, name, base: task.base, baseBranch: task.requestedBranch }, signal),
    ),
    TE.flatMap(({ branch, base }) => {
      const worktree = { repo, path, branch, base: base.commit, snapshot, refFolder: id }
      const fact = {
        type: 'WorktreeCreated',
        branch,
        path,
        base,
        onWorkers: workers !== null,
      } as const
      return pipe(
        workers
          ? TE.right(undefined)
          : createWorktree(worktree, { resetBranch: !task.base }, signal),
        TE.flatMap(() => recordWorktree(tasks, id, fact)),
        // The task was deleted meanwhile, or another server has recorded the same worktree.
        TE.orElse((failure): Fallible<unknown> => {
          if (failure.kind === 'not_found') return removeWorktree(worktree, neverAborted)
          return failure.kind === 'conflict' ? TE.right(null) : TE.left(failure)
        }),
      )
    }),
  )
}

/** The worktree as it is on record now. A task that has none gets one. */
export const currentWorktree = (
  ports: WorktreePorts,
  { taskId, name }: WorktreeId,
  signal: AbortSignal,
): Fallible<Worktree> => {
  const open = ports.tasks.open(taskId, signal)
  const createOnce = TE.flatMap(open, (task) =>
    task.worktree ? TE.right(null) : create(ports, task, signal),
  )
  return pipe(
    open,
    TE.flatMap((task) =>
      task.worktree
        ? TE.right(task)
        : TE.flatMap(inQueue(ports.worktreeQueue, taskId, createOnce, signal), () => open),
    ),
    TE.flatMapNullable(
      (task) => worktreeOf(task, name),
      (): Failure => ({ kind: 'conflict', detail: 'The task has no worktree.' }),
    ),
  )
}

/** Gives the worktree its files, the attachments and its setup. The caller is `inWorktree`. */
export const prepareWorktree = (
  ports: WorktreePorts,
  id: WorktreeId,
  signal: AbortSignal,
): Fallible<Worktree> => {
  const { tasks, store, activity, machine } = ports
  const { taskId } = id
  return pipe(
    currentWorktree(ports, id, signal),
    TE.tap((worktree) => restoreWorktree(worktree, signal)),
    TE.tap(({ path }) =>
      TE.flatMap(tasks.read(taskId), ({ attachments }) =>
        fromPromise(() =>
          writeAttachments(path, attachments, (filename) => store.readAttachment(taskId, filename)),
        ),
      ),
    ),
    TE.tap((worktree) =>
      setUpWorktree(worktree, {
        machine,
        signal,
        config: readConfig(ports, worktree.repo),
        emit: (event) => activity.add({ ...event, taskId }),
        waitForCapacity: activity.waitForCapacity,
        record: (fact) => recordWorktree(tasks, taskId, fact),
      }),
    ),
  )
}
