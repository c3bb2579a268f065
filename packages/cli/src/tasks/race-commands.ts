// The commands of races: race, races and keep.
import { setTimeout as sleep } from 'node:timers/promises'
import type { Race } from '@baton/shared'
import { laneOf } from '@baton/shared/internal'
import * as E from 'fp-ts/lib/Either.js'
import { pipe } from 'fp-ts/lib/function.js'
import * as TE from 'fp-ts/lib/TaskEither.js'
import { stopSignal } from '../core/stop-signal.js'
import {
  exitCodes,
  failed,
  formatTable,
  printResult,
  printStatus,
  reportFailure,
  sanitize,
  usageError,
} from '../core/terminal.js'
import { readWords } from '../core/words.js'
import { describeStop, dollars, shortId, titleOf } from './describe.js'
import { entrantReader } from './entrants.js'
import { request, unusableAsUsage, type Attempt } from './request.js'
import {
  chooseRepo,
  needsServer,
  withSession,
  withTask,
  type Session,
  type SessionOptions,
} from './session.js'

const POLL_MS = 500

interface RaceOptions extends SessionOptions {
  readonly entrant: readonly string[]
  readonly judge?: string | true
  readonly base?: string
  readonly sandbox?: boolean
  readonly unattended?: boolean
  readonly detach?: boolean
}

const describeRace = ({ description, state, entrants, kept, detail }: Race): string => {
  const rows = entrants
    .toSorted((a, b) => (a.rank ?? entrants.length) - (b.rank ?? entrants.length))
    .map(({ rank, taskId, label, check, diffSize, minutes, costUsd, reason }) => [
      String(rank ?? '-'),
      shortId(taskId) + (kept === taskId ? ' (kept)' : ''),
      label,
      check ?? '-',
      diffSize ? `+${diffSize.additions} -${diffSize.deletions}` : '-',
      minutes?.toFixed(1) ?? '-',
      dollars(costUsd),
      reason ?? '',
    ])
  const table = formatTable([
    ['RANK', 'TASK', 'ENTRANT', 'CHECK', 'LINES', 'MINUTES', 'COST', 'REASON'],
    ...rows,
  ])
  return sanitize([`${titleOf(description)} (${state})`, table, detail].filter(Boolean).join('\n'))
}

/** Says once of each task that it needs the user, who can answer it from another terminal. Ctrl-C cancels the tasks. */
const waitForDecision =
  (session: Session, { id }: Race): Attempt<Race> =>
  async () => {
    const told = new Set<string>()
    let isStopped = false
    void stopSignal().then(() => (isStopped = true))
    await session.takeUp()
    for (; ; await sleep(POLL_MS)) {
      const race = await request(session, 'getRace', { params: { id } })()
      if (E.isLeft(race) || race.right.state === 'decided') return race
      const { entrants, judgeTaskId } = race.right
      const open = [
        ...entrants.filter((it) => !it.finished).map((it) => it.taskId),
        ...(judgeTaskId ? [judgeTaskId] : []),
      ]
      for (const taskId of open) {
        const task = await session.call(isStopped ? 'cancelTask' : 'getTask', {
          params: { id: taskId },
        })
        const isStuck =
          E.isRight(task) &&
          laneOf(task.right.status) === 'attention' &&
          task.right.openHandoffs.length > 0
        const news = isStuck && describeStop(task.right)
        if (news && !told.has(news) && told.add(news)) printStatus(news)
      }
    }
  }

export const race = async (words: readonly string[], options: RaceOptions): Promise<number> => {
  const { text: description } = await readWords(words)
  if (description.trim() === '') return reportFailure(usageError('Describe the job.'))
  if (options.entrant.length < 2)
    return reportFailure(usageError('A race needs --entrant at least twice.'))
  const { judge, base: baseBranch, sandbox, unattended, detach } = options
  return withSession(options, (session) =>
    pipe(
      detach ? needsServer(session, '--detach') : TE.right(undefined),
      TE.flatMap(() => chooseRepo(session, options)),
      TE.bindTo('repo'),
      TE.bind('read', ({ repo }) => entrantReader(session, repo)),
      TE.flatMap(({ repo, read }) => {
        const who = {
          entrants: options.entrant.map(read),
          judge: typeof judge === 'string' ? read(judge) : judge,
        }
        return unusableAsUsage(
          request(session, 'createRace', {
            body: { description, repo, baseBranch, sandbox, unattended, ...who },
          }),
        )
      }),
      TE.flatMap((begun) => {
        if (detach) return TE.right(printResult(options, begun, begun.id))
        for (const { taskId, label } of begun.entrants)
          printStatus(sanitize(`Task ${shortId(taskId)}: ${label}`))
        return TE.map((decided: Race) => {
          printResult(options, decided, describeRace(decided))
          printStatus(
            `Next: baton keep ${shortId(decided.entrants.find(({ rank }) => rank === 1)?.taskId ?? 'ID')}`,
          )
          return exitCodes.done
        })(waitForDecision(session, begun))
      }),
    ),
  )
}

export const races = (options: SessionOptions): Promise<number> =>
  withSession(options, (session) =>
    pipe(
      request(session, 'listRaces', {}),
      TE.map(({ items }) =>
        printResult(
          options,
          { items },
          items.map(describeRace).join('\n\n') || 'There has been no race.',
        ),
      ),
    ),
  )

export const keep = (typed: string, options: SessionOptions): Promise<number> =>
  withTask(typed, options, (session, { id: taskId, partOf }) =>
    partOf?.kind === 'race'
      ? pipe(
          request(session, 'keepEntrant', { params: { id: partOf.id }, body: { taskId } }),
          TE.map((kept) => printResult(options, kept, describeRace(kept))),
        )
      : TE.left(failed(`The task ${shortId(taskId)} is in no race.`)),
  )
