// `baton replay` and `baton replays`.
import { setTimeout as sleep } from 'node:timers/promises'
import type { Budget, Replay } from '@baton/shared'
import { plural } from '@baton/shared/internal'
import * as E from 'fp-ts/lib/Either.js'
import { pipe } from 'fp-ts/lib/function.js'
import * as TE from 'fp-ts/lib/TaskEither.js'
import { stopSignal } from '../core/stop-signal.js'
import { exitCodes, formatTable, printResult, printStatus, sanitize } from '../core/terminal.js'
import { dollars, shortId } from './describe.js'
import { entrantReader } from './entrants.js'
import { findTask, request, unusableAsUsage, type Attempt } from './request.js'
import { needsServer, withSession, type Session, type SessionOptions } from './session.js'

const POLL_MS = 500
const NO_SANDBOX =
  'Outside a sandbox, each command that needs a permission is denied, so entrants may be unable to run your tests. Add --sandbox to let them.'

interface ReplayOptions extends SessionOptions, Partial<Budget> {
  readonly entrant: readonly string[]
  readonly sandbox?: boolean
  readonly unattended?: boolean
  readonly dryRun?: boolean
  readonly detach?: boolean
}

const describeReplay = ({ id, state, tasks, entrants, runs, detail }: Replay): string => {
  const totals = entrants.map(({ label, passed, failed, weakPasses, costUsd, minutes }, at) => [
    `${at + 1}. ${label}`,
    `${passed} of ${passed + failed}${weakPasses > 0 ? ` (${weakPasses} weak)` : ''}`,
    dollars(costUsd),
    minutes.toFixed(1),
  ])
  const grades = tasks.map(({ title, weak }, at) => [
    title + (weak ? ' (weak: it passes with no work)' : ''),
    ...runs
      .filter(({ task }) => task === at)
      .map((run) => `${run.state} ${shortId(run.taskId ?? '')}`),
  ])
  return [
    `${id} (${state}), on ${plural(tasks.length, 'task')}${detail ? `. ${sanitize(detail)}` : ''}`,
    formatTable([['ENTRANT', 'PASSED', 'COST', 'MINUTES'], ...totals]),
    formatTable([['TASK', ...entrants.map((_, at) => `${at + 1}.`)], ...grades]),
  ].join('\n\n')
}

/** Tells of each grade. Ctrl-C cancels the replay. */
const waitUntilDone =
  (session: Session, id: string): Attempt<Replay> =>
  async () => {
    const told = new Set<number>()
    let isStopped = false
    void stopSignal().then(() => (isStopped = true))
    await session.takeUp()
    for (; ; await sleep(POLL_MS)) {
      const now = await request(session, isStopped ? 'cancelReplay' : 'getReplay', {
        params: { id },
      })()
      if (E.isLeft(now) || now.right.state === 'done') return now
      const { runs, entrants, tasks } = now.right
      for (const [at, { state, entrant, task, detail }] of runs.entries())
        if (detail && !told.has(at) && told.add(at))
          printStatus(
            sanitize(
              `${told.size}/${runs.length} ${state}: ${entrants[entrant]?.label} on ${tasks[task]?.title}`,
            ),
          )
    }
  }

export const replay = (typed: readonly string[], options: ReplayOptions): Promise<number> =>
  withSession(options, (session) =>
    pipe(
      options.detach ? needsServer(session, '--detach') : TE.right(undefined),
      TE.flatMap(() => TE.traverseSeqArray((id: string) => findTask(session, id))(typed)),
      TE.bindTo('tasks'),
      TE.bind('read', ({ tasks }) => entrantReader(session, tasks[0]?.repo)),
      TE.flatMap(({ tasks, read }) => {
        const { sandbox, unattended, maxCostUsd, maxTokens, maxMinutes } = options
        const [taskIds, entrants] = [
          [...new Set(tasks.map(({ id }) => id))],
          options.entrant.map(read),
        ]
        const runs = taskIds.length * entrants.length
        const plan = `It makes ${plural(runs, 'run')}: ${plural(taskIds.length, 'task')} for ${plural(entrants.length, 'entrant')}.`
        if (!sandbox && !unattended) printStatus(NO_SANDBOX)
        if (options.dryRun) return TE.right(printResult(options, { runs }, plan))
        printStatus(plan)
        if (maxCostUsd)
          printStatus(
            'A program that tells no cost is held only by --max-tokens and --max-minutes.',
          )
        const body = {
          taskIds,
          entrants,
          sandbox,
          unattended,
          budget: { maxCostUsd, maxTokens, maxMinutes },
        }
        return TE.flatMap(unusableAsUsage(request(session, 'createReplay', { body })), (begun) =>
          options.detach
            ? TE.right(printResult(options, begun, begun.id))
            : TE.map((done: Replay) => {
                printResult(options, done, describeReplay(done))
                return done.detail ? exitCodes.failed : exitCodes.done
              })(waitUntilDone(session, begun.id)),
        )
      }),
    ),
  )

export const replays = (
  options: SessionOptions & Partial<Record<'cancel' | 'delete', string>>,
): Promise<number> =>
  withSession(options, (session) =>
    pipe(
      ['cancel', 'delete'] as const,
      TE.traverseSeqArray((action): Attempt<unknown> => {
        const id = options[action]
        return id ? request(session, `${action}Replay`, { params: { id } }) : TE.right(null)
      }),
      TE.flatMap(() => request(session, 'listReplays', {})),
      TE.map((all) =>
        printResult(
          options,
          all,
          all.items.map(describeReplay).join('\n\n') || 'There is no replay.',
        ),
      ),
    ),
  )
