// A schedule makes a task whenever it is due. It is a stream of its own, so each time is decided once.
import { nullable, scheduleFields, Timestamp } from '@baton/shared/internal'
import * as E from 'fp-ts/lib/Either.js'
import * as t from 'io-ts'
import { defineFact, factDecoder, type FactsOf, type OfType } from '../stream/facts.js'
import { refuse, type Decision } from '../stream/refusal.js'
import type { Effect, Entry, StreamRules, StreamState } from '../stream/stream.js'
import { runsAfter } from './cron.js'

const RUNS_KEPT = 20

export const scheduleFacts = {
  /** `task.repo` is the repository's address. */
  ScheduleSet: defineFact(
    { id: t.string, ...scheduleFields, timezone: t.string, paused: t.boolean },
    {},
  ),

  /** `dueAt` is null for a run that the user asked for. `taskId` is null where the last run was still at work. */
  ScheduleFired: defineFact({ dueAt: nullable(Timestamp), taskId: nullable(t.string) }, {}),

  /** The task of the latest run exists, or `problem` says why it does not. */
  ScheduledTaskMade: defineFact({ problem: nullable(t.string) }, {}),
}

export type ScheduleFact = FactsOf<typeof scheduleFacts>
export const ScheduleFact = factDecoder(scheduleFacts)

export type ScheduleSettings = Omit<OfType<ScheduleFact, 'ScheduleSet'>, 'type' | 'id'>

export interface RunOfSchedule {
  readonly at: string
  readonly taskId: string | null
  readonly problem: string | null
}

export interface ScheduleState extends StreamState {
  readonly settings: ScheduleSettings
  readonly createdAt: string
  /** It is next due at its first time after this. So after downtime it runs once, however many it missed. */
  readonly since: string
  /** Newest first. */
  readonly runs: readonly RunOfSchedule[]
  readonly lastTaskId: string | null
  /** Whether that task is yet to be made. */
  readonly isStarting: boolean
}

const evolve = (
  schedule: ScheduleState | null,
  { seq, at, fact }: Entry<ScheduleFact>,
): ScheduleState | null => {
  if (fact.type === 'ScheduleSet') {
    const { type: _, id, ...settings } = fact
    const blank = { createdAt: at, runs: [], lastTaskId: null, isStarting: false }
    return { ...(schedule ?? blank), id, seq, settings, since: at }
  }
  if (!schedule) return null
  const { runs, since, lastTaskId } = schedule
  switch (fact.type) {
    case 'ScheduleFired':
      return {
        ...schedule,
        seq,
        // A clock that was set back must not bring the same time round again.
        since: fact.dueAt ? (at > fact.dueAt ? at : fact.dueAt) : since,
        runs: [{ at, taskId: fact.taskId, problem: null }, ...runs].slice(0, RUNS_KEPT),
        ...(fact.taskId && { lastTaskId: fact.taskId, isStarting: true }),
      }
    case 'ScheduledTaskMade':
      return {
        ...schedule,
        seq,
        isStarting: false,
        runs: runs.map((run) =>
          run.taskId === lastTaskId ? { ...run, problem: fact.problem } : run,
        ),
      }
  }
}

export const nextRunsOf = ({ settings, since }: ScheduleState, count: number): readonly string[] =>
  settings.paused ? [] : runsAfter(settings, since, count)

export type ScheduleCommand =
  | { readonly type: 'Change'; readonly settings: Partial<ScheduleSettings> }
  | {
      readonly type: 'Fire'
      readonly dueAt: string | null
      /** For the new task. */
      readonly taskId: string
      /** The latest run's task, if the sender found it to have stopped. */
      readonly stoppedTaskId: string | null
    }
  | { readonly type: 'NoteTask'; readonly taskId: string; readonly problem: string | null }

const decide = (schedule: ScheduleState, command: ScheduleCommand): Decision<ScheduleFact> => {
  const { id, settings, lastTaskId, isStarting } = schedule
  switch (command.type) {
    case 'Change':
      return E.right([{ type: 'ScheduleSet', id, ...settings, ...command.settings }])
    case 'Fire': {
      const { dueAt, taskId, stoppedTaskId } = command
      const isFree = !isStarting && stoppedTaskId === lastTaskId
      if (dueAt !== null && dueAt !== nextRunsOf(schedule, 1)[0])
        return refuse('conflict', 'That run is no longer due.')
      if (dueAt === null && !isFree)
        return refuse(
          'conflict',
          "The schedule's last run is still at work. Let it end, or cancel it.",
        )
      return E.right([{ type: 'ScheduleFired', dueAt, taskId: isFree ? taskId : null }])
    }
    case 'NoteTask':
      return E.right(
        isStarting && command.taskId === lastTaskId
          ? [{ type: 'ScheduledTaskMade', problem: command.problem }]
          : [],
      )
  }
}

export type ScheduleEffect = Effect &
  (
    | { readonly type: 'AwaitTime'; readonly dueAt: string }
    | { readonly type: 'MakeTask'; readonly taskId: string }
  )

const dueEffects = (schedule: ScheduleState): readonly ScheduleEffect[] => {
  const { isStarting, lastTaskId: taskId } = schedule
  return [
    ...nextRunsOf(schedule, 1).map((dueAt) => ({ type: 'AwaitTime', id: dueAt, dueAt }) as const),
    ...(isStarting && taskId ? [{ type: 'MakeTask', id: taskId, taskId } as const] : []),
  ]
}

export const scheduleStream: StreamRules<
  ScheduleState,
  ScheduleFact,
  ScheduleCommand,
  ScheduleEffect
> = {
  decide,
  evolve,
  dueEffects,
  isBusy: ({ settings, isStarting }) => !settings.paused || isStarting,
}
