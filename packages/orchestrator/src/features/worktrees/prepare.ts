// Makes a task's worktrees, and gets them ready to work in.
import { join } from 'node:path'
import type { TaskState, WorktreeFact } from '@baton/domain'
import { createWorktree, planWorktree, removeWorktree, restoreWorktree } from '@baton/git'
import type { Worktree } from '@baton/git'
import { firstLine, isReplayRun, slugOf } from '@baton/shared/internal'
import { pipe } from 'fp-ts/lib/function.js'
import * as TE from 'fp-ts/lib/TaskEither.js'
import { fromPromise, orFail, recoverFrom, skip, type Fallible } from '../../engine/failure.js'
import { inQueue, neverAborted } from '../../engine/waiting.js'
import type { AllPorts, Ports, TakenSpare } from '../../ports/ports.js'
import type { LocalTask, Tasks } from '../../ports/tasks.js'
import { writeAttachments } from '../attachments/files.js'
import { applyDemandedSandbox, withLocalSandbox } from '../permissions/access.js'
import { readConfig } from '../repositories/config.js'
import { workingFolder, worktreeOf, type WorktreeId } from './locate.js'
import { setUpWorktree, type SetupOptions } from './setup.js'

const ID_CHARS = 8

/** Preparing a worktree reads the repository's settings, and runs its setup. */
export type WorktreePorts = Omit<AllPorts, 'workflows' | 'standing' | 'report'>

export const recordWorktree = (
  tasks: Tasks,
  taskId: string,
  fact: WorktreeFact,
): Fallible<TaskState> => tasks.execute(taskId, { type: 'RecordWorktree', fact })

/** The name that a new worktree's folder and branch share, and where the folder goes. */
export const placeForWorktree = (
  { server }: Ports<'server'>,
  { id, description }: Pick<TaskState, 'id' | 'description'>,
): Record<'name' | 'path', string> => {
  const name = `${slugOf(firstLine(description)) || 'task'}-${id.slice(0, ID_CHARS)}`
  return { name, path: join(server.dataDir, 'worktrees', name) }
}

/** Puts on a task's record what was done in its worktree before it had it. */
const tellOfSetup = (
  { tasks, activity }: WorktreePorts,
  taskId: string,
  { setup: command, activity: events }: TakenSpare,
): Fallible<unknown> => {
  const ahead = { type: 'progress', content: 'The worktree was set up ahead of time.' } as const
  for (const event of command ? [...events, ahead] : events) activity.add({ ...event, taskId })
  return command
    ? TE.traverseSeqArray((stage: 'started' | 'finished') =>
        recordWorktree(tasks, taskId, { type: 'SetupNoted', command, stage }),
      )(['started', 'finished'])
    : skip
}

/** Where turns run on workers, only the record is made, and the folder waits until it is needed. */
const create = (ports: WorktreePorts, task: LocalTask, signal: AbortSignal): Fallible<unknown> => {
  const { tasks, repos, workers } = ports
  const { id, repoPath: repo, snapshot } = task
  const { name, path } = placeForWorktree(ports, task)
  return pipe(
    repos.refreshWithRetries(repo, signal),
    TE.flatMap(() =>
      planWorktree({ repo, name, base: task.base, baseBranch: task.requestedBranch }, signal),
    ),
    TE.flatMap(({ branch, base }) => {
      const worktree = {
        repo,
        path,
        branch,
        base: base.commit,
        snapshot,
        refFolder: id,
        isSandboxed: task.sandbox,
      }
      const record = (made: Worktree): Fallible<unknown> =>
        recordWorktree(tasks, id, {
          type: 'WorktreeCreated',
          branch,
          base,
          path: made.path,
          onWorkers: workers !== null,
        })
      const makeAfresh = pipe(
        workers
          ? TE.right(undefined)
          : createWorktree(worktree, { resetBranch: !task.base }, signal),
        TE.flatMap(() => record(worktree)),
      )
      const useSpare =
        (spare: TakenSpare): Fallible<unknown> =>
        () =>
          TE.flatMap(record({ ...worktree, path: spare.path }), () =>
            tellOfSetup(ports, id, spare),
          )().finally(spare.settle)
      return pipe(
        // A fork or an import begins with other files than its base has.
        fromPromise(async () => (snapshot ? null : ports.spares?.take(worktree, signal))),
        TE.flatMap((spare) => (spare ? useSpare(spare) : makeAfresh)),
        // Another server has recorded the same worktree, or the task was deleted meanwhile.
        recoverFrom('conflict', skip),
        recoverFrom('not_found', removeWorktree(worktree, neverAborted)),
      )
    }),
  )
}

/** The rules read no file, so they are told beforehand whether a completion is to be checked. */
const noteAutoCheck = (ports: WorktreePorts, task: LocalTask): Fallible<unknown> =>
  pipe(
    readConfig(ports, task.repoPath),
    recoverFrom('unusable', skip),
    TE.map((config) => Boolean(config?.check && config.autoCheck)),
    TE.flatMap((enabled): Fallible<unknown> =>
      enabled === task.autoCheck
        ? skip
        : ports.tasks.execute(task.id, { type: 'SetAutoCheck', enabled }),
    ),
  )

/** The worktree as it is on record now. A task that has none gets one. */
export const currentWorktree = (
  ports: WorktreePorts,
  { taskId, name }: WorktreeId,
  signal: AbortSignal,
): Fallible<Worktree> => {
  const open = ports.tasks.open(taskId, signal)
  const createOnce = TE.flatMap(open, (task) =>
    task.worktree ? skip : create(ports, task, signal),
  )
  const createAndOpen = TE.flatMap(
    inQueue(ports.worktreeQueue, taskId, createOnce, signal),
    () => open,
  )
  return pipe(
    open,
    TE.flatMap((task) =>
      TE.flatMap(applyDemandedSandbox(ports, task), (changed) => (changed ? open : TE.right(task))),
    ),
    TE.flatMap((task) => (task.worktree ? TE.right(task) : createAndOpen)),
    TE.tap((task) => noteAutoCheck(ports, task)),
    TE.map((task) => worktreeOf(task, name)),
    orFail('conflict', 'The task has no worktree.'),
  )
}

/**
 * Gives the worktree its files, the attachments and its setup. No turn may be running in it. A turn
 * and a preview may both ask, and then one waits for the other.
 */
export const prepareWorktree = (
  ports: WorktreePorts,
  id: WorktreeId,
  signal: AbortSignal,
): Fallible<Worktree> => {
  const { tasks, store, activity, machine } = ports
  const { taskId } = id
  const read = store.readAttachment.bind(null, taskId)
  const emit: SetupOptions['emit'] = (event) => activity.add({ ...event, taskId })
  const prepare = pipe(
    currentWorktree(ports, id, signal),
    TE.tap((worktree) => restoreWorktree(worktree, signal)),
    TE.tap(({ path }) =>
      TE.flatMap(tasks.read(taskId), ({ attachments, folder }) =>
        fromPromise(async () =>
          writeAttachments(await workingFolder(path, folder), attachments, read),
        ),
      ),
    ),
    TE.tap((worktree) =>
      setUpWorktree(worktree, {
        machine,
        signal,
        withSandbox: (use) => withLocalSandbox(ports, { taskId, worktree, signal, emit }, use),
        config: readConfig(ports, worktree.repo),
        emit,
        waitForCapacity: activity.waitForCapacity,
        record: (fact) => recordWorktree(tasks, taskId, fact),
      }),
    ),
    TE.tap((worktree) =>
      TE.map((task: TaskState) => {
        // Each run of a replay has a repository of its own.
        if (id.name === null && !isReplayRun(task))
          ports.spares?.restock(worktree, task.base?.branch ?? null)
      })(tasks.read(taskId)),
    ),
  )
  return inQueue(ports.worktreeQueue, `preparing ${taskId} ${id.name}`, prepare, signal)
}
