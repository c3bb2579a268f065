// Opens a task's own worktree for the user. It neither waits for a running turn nor changes its files.
import { existsSync } from 'node:fs'
import { isAtWork } from '@baton/domain'
import { isSetUp, restoreWorktree, type Worktree } from '@baton/git'
import { pipe } from 'fp-ts/lib/function.js'
import * as TE from 'fp-ts/lib/TaskEither.js'
import { fail, fromPromise, skip, type Fallible } from '../../engine/failure.js'
import { defineRoutes } from '../../http/handler.js'
import type { Ports } from '../../ports/ports.js'
import type { LocalTask } from '../../ports/tasks.js'
import { workingFolder } from './locate.js'
import { currentWorktree, prepareWorktree, type WorktreePorts } from './prepare.js'

export interface Visit {
  readonly worktree: Worktree
  /** Where the task's agents work. */
  readonly cwd: string
}

/** Why `what` cannot be had on this server, or null. */
export const whyNotLocal = (
  { store, workers }: Ports<'store' | 'workers'>,
  what: string,
): string | null =>
  workers || store.cluster
    ? `${what} needs the worktree on one known machine, so it does not work with PostgreSQL or with workers.`
    : null

const visit = (
  ports: WorktreePorts,
  taskId: string,
  signal: AbortSignal,
  getReady: (task: LocalTask, worktree: Worktree) => Fallible<unknown>,
): Fallible<Visit> => {
  const current = currentWorktree(ports, { taskId, name: null }, signal)
  return pipe(
    current,
    TE.bindTo('found'),
    TE.bind('task', () => ports.tasks.open(taskId, signal)),
    TE.tap(({ task, found }) => getReady(task, found)),
    // The task may have got a sandbox in that time.
    TE.bind('worktree', () => current),
    TE.flatMap(({ task, worktree }) =>
      fromPromise(async () => ({ worktree, cwd: await workingFolder(worktree.path, task.folder) })),
    ),
  )
}

/** The worktree with its files. It runs no setup, so one that fails keeps nobody out. */
export const visitFiles = (
  ports: WorktreePorts,
  taskId: string,
  signal: AbortSignal,
): Fallible<Visit> =>
  visit(ports, taskId, signal, (task, worktree) =>
    isAtWork(task) && existsSync(worktree.path) ? skip : restoreWorktree(worktree, signal),
  )

const hasRunningTurn = ({ openHandoffs }: LocalTask): boolean =>
  openHandoffs.some(({ stage, worktree }) => stage.type === 'running' && worktree === null)

/** The worktree with its files and its setup. */
export const visitSetUp = (
  ports: WorktreePorts,
  taskId: string,
  signal: AbortSignal,
): Fallible<Visit> =>
  visit(ports, taskId, signal, (task, worktree) =>
    isSetUp(worktree) || hasRunningTurn(task)
      ? skip
      : prepareWorktree(ports, { taskId, name: null }, signal),
  )

export const worktreeRoutes = defineRoutes((ports: WorktreePorts) => ({
  openWorktree: ({ params: { id }, signal }) => {
    const problem = whyNotLocal(ports, "Opening a task's folder")
    return pipe(
      ports.tasks.read(id),
      TE.tap(() => (problem ? fail('unusable', problem) : skip)),
      TE.flatMap(({ operation }) =>
        operation?.operation.type === 'free'
          ? fail('conflict', "The task's worktree is being removed.")
          : visitFiles(ports, id, signal),
      ),
      TE.map(({ worktree, cwd }) => ({ path: worktree.path, cwd })),
    )
  },
}))
