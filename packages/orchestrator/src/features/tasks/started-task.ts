// A task that Baton both creates and starts, for a schedule or a labelled issue.
import { foldTask, startedEntries, toEntries, type TaskEntry } from '@baton/domain'
import type { NewTask, TaskStart } from '@baton/shared/internal'
import { pipe } from 'fp-ts/lib/function.js'
import * as TE from 'fp-ts/lib/TaskEither.js'
import { fromPromise, orFail, recoverFrom, skip, type Fallible } from '../../engine/failure.js'
import { startCommand, type StartPorts } from '../runs/start.js'
import { factsForNewTask, type NewTaskPorts, type Origin } from './new-task.js'

export type StartedTaskPorts = NewTaskPorts & StartPorts

export interface TaskToStart extends Omit<Origin, 'isAutomatic'> {
  readonly task: NewTask
  readonly start: TaskStart
}

/** It stores nothing, so it also serves to find what is wrong with the two bodies. */
export const entriesForStartedTask = (
  ports: StartedTaskPorts,
  { task, start, ...origin }: TaskToStart,
  signal: AbortSignal,
): Fallible<readonly TaskEntry[]> =>
  TE.flatMap(factsForNewTask(ports, task, { ...origin, isAutomatic: true }, signal), (facts) => {
    const now = new Date().toISOString()
    return pipe(
      TE.right(foldTask(toEntries(0, facts, now))),
      orFail('failed', 'The facts create no task.'),
      TE.flatMap((state) => startCommand(ports, ports.tasks.locate(state), start)),
      TE.flatMapEither((command) => startedEntries(facts, command, now)),
    )
  })

/** It does nothing if the task exists, so it can run again after a crash. */
export const createStartedTask = (
  ports: StartedTaskPorts,
  request: TaskToStart,
  signal: AbortSignal,
): Fallible<unknown> =>
  TE.flatMap(
    fromPromise(() => ports.store.readSummary(request.id)),
    (existing): Fallible<unknown> =>
      existing
        ? skip
        : TE.flatMap(entriesForStartedTask(ports, request, signal), (entries) =>
            recoverFrom('conflict', skip)(ports.tasks.create(request.id, entries)),
          ),
  )
