import * as t from 'io-ts'
import { list, nullable, struct, withDefault } from '../codec/combinators.js'
import { Text, Timestamp } from '../codec/scalars.js'
import { NewTask, TaskStart } from './task-requests.js'
import { TaskSummary } from './task.js'

export const scheduleFields = {
  /** Five fields: minute, hour, day of the month, month and day of the week. */
  cron: Text,
  task: NewTask,
  start: withDefault(TaskStart, {}),
}

export const ScheduledRun = struct({
  at: Timestamp,
  /** Null if it was left out, because the run before it was still at work. */
  taskId: nullable(t.string),
  /** Why its task could not be started. */
  problem: nullable(t.string),
  /** Null if it has no task, or that was deleted. */
  task: nullable(TaskSummary),
})
export type ScheduledRun = t.TypeOf<typeof ScheduledRun>

export const Schedule = struct({
  id: t.string,
  ...scheduleFields,
  timezone: t.string,
  paused: t.boolean,
  createdAt: Timestamp,
  /** Null while it is paused. */
  nextRunAt: nullable(Timestamp),
  nextRuns: list(Timestamp),
  /** The latest ones, newest first. */
  runs: list(ScheduledRun),
})
export type Schedule = t.TypeOf<typeof Schedule>
