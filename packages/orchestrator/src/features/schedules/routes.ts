import { join } from 'node:path'
import { checkTiming, nextRunsOf, noObstacle, runsAfter, toEntries, toTask } from '@baton/domain'
import type { RunOfSchedule, ScheduleSettings, ScheduleState } from '@baton/domain'
import type { Routes, Schedule } from '@baton/shared'
import type { BodyOf, ScheduledRun } from '@baton/shared/internal'
import { pipe } from 'fp-ts/lib/function.js'
import * as TE from 'fp-ts/lib/TaskEither.js'
import { fail, fromPromise, type Fallible } from '../../engine/failure.js'
import { defineRoutes } from '../../http/handler.js'
import type { Ports } from '../../ports/ports.js'
import { entriesForStartedTask } from '../tasks/started-task.js'
import { fire, type SchedulePorts } from './perform.js'

const NEXT_RUNS = 3

const ownZone = (): string => Intl.DateTimeFormat().resolvedOptions().timeZone

export const describeSchedule = (
  { store }: Ports<'store'>,
  schedule: ScheduleState,
): Fallible<Schedule> =>
  fromPromise(async () => {
    const { id, settings, createdAt } = schedule
    const withTask = async (run: RunOfSchedule): Promise<ScheduledRun> => ({
      ...run,
      task: run.taskId ? await store.readSummary(run.taskId) : null,
    })
    const [nextRuns, runs] = [
      nextRunsOf(schedule, NEXT_RUNS),
      await Promise.all(schedule.runs.map(withTask)),
    ]
    return { id, ...settings, createdAt, nextRunAt: nextRuns[0] ?? null, nextRuns, runs }
  })

export const scheduleRoutes = defineRoutes((ports: SchedulePorts) => {
  const { schedules, tasks } = ports
  const describe = (schedule: ScheduleState): Fallible<Schedule> =>
    describeSchedule(ports, schedule)

  /** Tries the task and its start without storing them. The repository is settled now, whichever server runs it. */
  const settingsOf = (
    body: BodyOf<Routes['createSchedule']>,
    signal: AbortSignal,
  ): Fallible<Omit<ScheduleSettings, 'paused'>> => {
    const { task, start } = body
    const timing = { cron: body.cron.trim(), timezone: body.timezone?.trim() ?? ownZone() }
    return pipe(
      TE.fromEither(checkTiming(timing, new Date().toISOString())),
      TE.flatMap(() =>
        entriesForStartedTask(ports, { id: 'trial', partOf: null, task, start }, signal),
      ),
      TE.map(([first]) => {
        const { repo, folder } =
          first?.fact.type === 'TaskCreated' ? first.fact : { repo: task.repo, folder: null }
        return {
          ...timing,
          start,
          task: { ...task, repo: repo && folder ? join(repo, folder) : repo },
        }
      }),
    )
  }

  const change = (id: string, settings: Partial<ScheduleSettings>): Fallible<Schedule> =>
    TE.flatMap(schedules.execute(id, { type: 'Change', settings }), describe)

  return {
    listSchedules: () =>
      pipe(schedules.list, TE.flatMap(TE.traverseSeqArray(describe)), TE.bindTo('items')),

    getSchedule: ({ params }) => TE.flatMap(schedules.read(params.id), describe),

    createSchedule: ({ body, request, signal }) =>
      pipe(
        settingsOf(body, signal),
        TE.flatMap((settings) => {
          const fact = {
            type: 'ScheduleSet',
            id: schedules.newId(),
            ...settings,
            paused: body.paused ?? false,
          } as const
          return schedules.create(fact.id, toEntries(0, [fact], new Date().toISOString()), {
            request,
          })
        }),
        TE.flatMap(describe),
      ),

    putSchedule: ({ params: { id }, body, signal }) =>
      pipe(
        schedules.read(id),
        TE.flatMap(({ settings }) =>
          settingsOf({ ...body, timezone: body.timezone ?? settings.timezone }, signal),
        ),
        TE.flatMap((settings) =>
          change(id, body.paused === undefined ? settings : { ...settings, paused: body.paused }),
        ),
      ),

    pauseSchedule: ({ params, body }) => change(params.id, body),

    runSchedule: ({ params: { id }, request, signal }) =>
      pipe(
        fire(ports, id, null, (command) =>
          schedules.execute(id, command, {
            request:
              request && command.type === 'Fire'
                ? { ...request, answerId: command.taskId }
                : undefined,
          }),
        ),
        TE.flatMap(({ lastTaskId }) =>
          pipe(
            schedules.waitUntil(id, (it) => !it.isStarting || it.lastTaskId !== lastTaskId, signal),
            TE.map(({ runs }) => runs.find(({ taskId }) => taskId === lastTaskId)?.problem),
            TE.flatMap((problem) =>
              problem ? fail('unusable', problem) : tasks.read(lastTaskId ?? ''),
            ),
          ),
        ),
        TE.map(toTask),
      ),

    deleteSchedule: ({ params: { id }, signal }) =>
      pipe(
        schedules.execute(id, { type: 'Change', settings: { paused: true } }),
        TE.flatMap(() => schedules.waitUntil(id, ({ isStarting }) => !isStarting, signal)),
        TE.flatMap(() =>
          schedules.remove(id, ({ settings, isStarting }) =>
            noObstacle(
              settings.paused && !isStarting
                ? null
                : 'The schedule has just been changed. Try again.',
            ),
          ),
        ),
        TE.as({ id }),
      ),

    previewCron: ({ query: { cron, timezone = ownZone() } }) => {
      const [timing, now] = [
        { cron: cron.trim(), timezone: timezone.trim() },
        new Date().toISOString(),
      ]
      return pipe(
        TE.fromEither(checkTiming(timing, now)),
        TE.map(() => ({ timezone, nextRuns: runsAfter(timing, now, NEXT_RUNS) })),
      )
    },
  }
})
