// Waits for a schedule's next time, and makes its task.
import { randomUUID } from 'node:crypto'
import { hasChangedNothing, isBusy } from '@baton/domain'
import type { ScheduleCommand, ScheduleEffect, ScheduleState, TaskState } from '@baton/domain'
import { hasEnded } from '@baton/shared/internal'
import * as E from 'fp-ts/lib/Either.js'
import { pipe } from 'fp-ts/lib/function.js'
import * as TE from 'fp-ts/lib/TaskEither.js'
import {
  cancelled,
  isFault,
  recoverFrom,
  skip,
  type Failure,
  type Fallible,
} from '../../engine/failure.js'
import type { Performers } from '../../engine/scheduler.js'
import { pauseUntil } from '../../engine/waiting.js'
import type { Ports } from '../../ports/ports.js'
import { createStartedTask, type StartedTaskPorts } from '../tasks/started-task.js'

export type SchedulePorts = StartedTaskPorts & Ports<'schedules'>

const readLastTask = (
  { tasks }: Ports<'tasks'>,
  { lastTaskId }: ScheduleState,
): Fallible<TaskState | null> =>
  lastTaskId ? recoverFrom('not_found', skip)(tasks.read(lastTaskId)) : skip

/** A run that waits for an answer or a permission is still at work. */
const hasStopped = (task: TaskState): boolean => hasEnded(task.status) && !isBusy(task)

/** Otherwise a schedule that seldom finds anything to do would fill the disk. Its files come back when they are needed. */
const freeIfQuiet = ({ tasks }: Ports<'tasks'>, task: TaskState | null): Fallible<unknown> =>
  task?.status.type === 'completed' &&
  hasStopped(task) &&
  hasChangedNothing(task) &&
  !task.worktreeFreed
    ? tasks.execute(task.id, {
        type: 'RequestOperation',
        operation: { type: 'free' },
        request: null,
      })
    : skip

/** `dueAt` is null for a run that the user asks for. */
export const fire = (
  ports: SchedulePorts,
  id: string,
  dueAt: string | null,
  execute: (command: ScheduleCommand) => Fallible<ScheduleState>,
): Fallible<ScheduleState> =>
  pipe(
    ports.schedules.read(id),
    TE.bindTo('schedule'),
    TE.bind('last', ({ schedule }) => readLastTask(ports, schedule)),
    TE.flatMap(({ schedule, last }) => {
      const stoppedTaskId =
        !schedule.isStarting && (!last || hasStopped(last)) ? schedule.lastTaskId : null
      return TE.tapTask(execute({ type: 'Fire', dueAt, taskId: randomUUID(), stoppedTaskId }), () =>
        freeIfQuiet(ports, last),
      )
    }),
  )

export const schedulePerformers = (
  ports: SchedulePorts,
): Performers<ScheduleState, ScheduleCommand, ScheduleEffect> => ({
  AwaitTime:
    ({ state, effect: { dueAt }, signal, deliver }) =>
    async () => {
      await pauseUntil(Date.parse(dueAt), signal)
      return signal.aborted ? E.left(cancelled) : fire(ports, state.id, dueAt, deliver)()
    },

  MakeTask: ({ state: { id, settings }, effect: { taskId }, signal, deliver }) => {
    const { task, start } = settings
    return pipe(
      createStartedTask(
        ports,
        { id: taskId, partOf: { kind: 'schedule', id }, task, start },
        signal,
      ),
      TE.as(null),
      TE.orElse((failure: Failure): Fallible<string | null> =>
        signal.aborted || isFault(failure) ? TE.left(failure) : TE.right(failure.detail),
      ),
      TE.flatMap((problem) => deliver({ type: 'NoteTask', taskId, problem })),
    )
  },
})
