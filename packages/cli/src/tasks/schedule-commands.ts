// The commands `schedule` and `schedules`.
import type { Schedule } from '@baton/shared'
import { clip, firstLine, type ScheduledRun } from '@baton/shared/internal'
import { pipe } from 'fp-ts/lib/function.js'
import * as TE from 'fp-ts/lib/TaskEither.js'
import { failed, formatTable, printResult, printStatus } from '../core/terminal.js'
import { readWords } from '../core/words.js'
import { choiceOf, type ChoiceOptions } from './choice.js'
import { shortId } from './describe.js'
import { request, unusableAsUsage, type Attempt } from './request.js'
import {
  chooseRepo,
  needsServer,
  withSession,
  type Session,
  type SessionOptions,
} from './session.js'

const PREFIX = 'schedule-'
const TITLE_CHARS = 50

interface ScheduleOptions extends SessionOptions, ChoiceOptions {
  readonly timezone?: string
  readonly agent?: string
  readonly workflow?: string
  readonly base?: string
  readonly sandbox?: boolean
  readonly unattended?: boolean
  readonly land?: boolean
}

const resultOf = ({ taskId, task, problem }: ScheduledRun): string => {
  if (!taskId) return 'left out'
  return problem ?? `${shortId(taskId)} ${task?.status.type ?? 'deleted'}`
}

const describeSchedules = (all: readonly Schedule[]): string =>
  formatTable([
    ['ID', 'CRON', 'NEXT', 'LAST', 'TASK'],
    ...all.map(({ id, cron, timezone, nextRunAt, runs: [last], task }) => [
      shortId(id.slice(PREFIX.length)),
      cron,
      nextRunAt
        ? `${new Date(nextRunAt).toLocaleString('sv', { timeZone: timezone }).slice(0, -3)} ${timezone}`
        : 'paused',
      last ? clip(resultOf(last), TITLE_CHARS) : '',
      clip(firstLine(task.description ?? `Issue ${task.issue}`), TITLE_CHARS),
    ]),
  ])

export const schedule = async (
  cron: string,
  words: readonly string[],
  options: ScheduleOptions,
): Promise<number> => {
  const { text: description, isTyped: expand } = await readWords(words)
  const { timezone, agent: agentName, workflow, sandbox, unattended, land } = options
  const start = { agentName, workflow, sandbox, unattended, land, expand, ...choiceOf(options) }
  return withSession(options, (session) =>
    pipe(
      chooseRepo(session, options),
      TE.flatMap((repo) => {
        const task = { description, repo, baseBranch: options.base }
        return unusableAsUsage(
          request(session, 'createSchedule', { body: { cron, timezone, task, start } }),
        )
      }),
      TE.map((made) => {
        if (!session.lasts) printStatus('It runs only while baton serve does.')
        return printResult(options, made, describeSchedules([made]))
      }),
    ),
  )
}

const findSchedule = (session: Session, typed: string): Attempt<{ params: { id: string } }> =>
  TE.flatMap(request(session, 'listSchedules', {}), ({ items }) => {
    const start = typed.trim().toLowerCase().replace(PREFIX, '')
    const [first, second] = items.filter(({ id }) => start !== '' && id.startsWith(PREFIX + start))
    return first && !second
      ? TE.right({ params: { id: first.id } })
      : TE.left(
          failed(
            `${first ? 'Several schedules have' : 'No schedule has'} an id that begins with "${typed}". See baton schedules.`,
          ),
        )
  })

export const schedules = (
  options: SessionOptions & Partial<Record<'run' | 'pause' | 'resume' | 'delete', string>>,
): Promise<number> =>
  withSession(options, (session) => {
    const { run, pause, resume } = options
    if (run !== undefined)
      return pipe(
        needsServer(session, '--run'),
        TE.flatMap(() => findSchedule(session, run)),
        TE.flatMap((found) => request(session, 'runSchedule', found)),
        TE.map((task) => printResult(options, task, task.id)),
      )
    const typed = pause ?? resume ?? options.delete
    const change = (found: { params: { id: string } }): Attempt<unknown> =>
      options.delete === undefined
        ? request(session, 'pauseSchedule', { ...found, body: { paused: pause !== undefined } })
        : request(session, 'deleteSchedule', found)
    return pipe(
      typed === undefined ? TE.right(null) : TE.flatMap(findSchedule(session, typed), change),
      TE.flatMap(() => request(session, 'listSchedules', {})),
      TE.map((all) =>
        printResult(
          options,
          all,
          all.items.length > 0 ? describeSchedules(all.items) : 'There is no schedule.',
        ),
      ),
    )
  })
