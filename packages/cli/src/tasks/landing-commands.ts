// The commands that get a task's work to its base branch: check, land, queue and update.
import type { Task, TaskSummary } from '@baton/shared'
import { plural, type Drift } from '@baton/shared/internal'
import { pipe } from 'fp-ts/lib/function.js'
import * as TE from 'fp-ts/lib/TaskEither.js'
import { exitCodes, formatTable, printResult, printStatus, sanitize } from '../core/terminal.js'
import { checkText, describeStop, landingText, shortId } from './describe.js'
import { request, type Attempt } from './request.js'
import { needsServer, withSession, withTask, type Session, type SessionOptions } from './session.js'
import { leaveOrWatch, waitForStop } from './watch.js'

interface BranchOptions extends SessionOptions {
  readonly into?: string
  readonly from?: string
  readonly anyway?: boolean
  readonly expectTree?: string
}

const branchesOf = ({ into, from, anyway, expectTree }: BranchOptions): BranchOptions => ({
  into,
  from,
  anyway,
  expectTree,
})

export const check = (typed: string, options: SessionOptions): Promise<number> =>
  withTask(typed, options, (session, before) =>
    pipe(
      request(session, 'checkTask', { params: before }),
      TE.flatMap(({ id }) => waitForStop(session, id, before, options)),
      TE.map((task) => {
        printResult(
          options,
          task,
          sanitize(checkText(task) ?? 'The files changed during the check.'),
        )
        return task.check?.state === 'passed' ? exitCodes.done : exitCodes.failed
      }),
    ),
  )

interface LandOptions extends BranchOptions {
  readonly message?: string
  readonly repairs?: number
  readonly verify: boolean
  readonly detach?: boolean
  readonly leave?: boolean
}

const joinAndWait = (
  session: Session,
  before: TaskSummary,
  options: LandOptions,
): Attempt<number> => {
  const { message, repairs, verify, detach } = options
  const body = { ...branchesOf(options), message, repairs, noVerify: !verify }
  const join = request(session, 'landTask', { params: before, body })
  const print = (task: Task): number =>
    printResult(options, task, sanitize(landingText(task) ?? 'It has left the queue.'))
  if (detach)
    return pipe(
      needsServer(session, '--detach'),
      TE.flatMap(() => join),
      TE.map(print),
    )
  // One that is in the queue already, as after a crash, is simply followed.
  const isUnderWay = before.busy && before.landing !== null && before.status.type !== 'waiting'
  return pipe(
    isUnderWay ? TE.right(before) : join,
    TE.flatMap(({ id }: TaskSummary) => waitForStop(session, id, before, options)),
    TE.map((task) => {
      if (task.landing?.state === 'landed') return print(task)
      if (options.json || !task.landing) print(task)
      printStatus(describeStop(task))
      return task.landing ? exitCodes.needsUser : exitCodes.failed
    }),
  )
}

export const land = (typed: string, options: LandOptions): Promise<number> =>
  withTask(typed, options, (session, task) =>
    options.leave
      ? TE.map((left: Task) => printResult(options, left, 'It has left the queue.'))(
          request(session, 'leaveQueue', { params: task }),
        )
      : joinAndWait(session, task, options),
  )

export const queue = (options: SessionOptions): Promise<number> =>
  withSession(options, (session) =>
    pipe(
      request(session, 'listQueue', {}),
      TE.map(({ items }) => {
        const rows = items.map(({ id, title, landing }) => [
          landing?.branch ?? '',
          String(landing?.position ?? '-'),
          shortId(id),
          landing?.state ?? '',
          title,
          landing?.detail ?? '',
        ])
        const table = formatTable([['BRANCH', 'PLACE', 'ID', 'STATE', 'TITLE', 'DETAIL'], ...rows])
        return printResult(
          options,
          { items },
          items.length > 0 ? table : 'No task is waiting to land.',
        )
      }),
    ),
  )

const describeDrift = ({ branch, behind, conflicts, overlaps, skipped }: Drift): string =>
  [
    branch
      ? `It is ${plural(behind, 'commit')} behind ${branch}.`
      : 'It has no files from a branch yet.',
    conflicts.length > 0 && `It conflicts with ${branch} in ${conflicts.join(', ')}.`,
    ...overlaps.map(
      ({ taskId, title, files }) =>
        `It would conflict with ${shortId(taskId)} (${title}) in ${files.join(', ')}.`,
    ),
    skipped > 0 && `It was not compared with ${plural(skipped, 'more open task')}.`,
  ]
    .filter(Boolean)
    .join('\n')

export const update = (
  typed: string,
  options: BranchOptions & { readonly dryRun?: boolean },
): Promise<number> =>
  withTask(typed, options, (session, before) => {
    if (options.dryRun)
      return pipe(
        request(session, 'getDrift', { params: before }),
        TE.map((drift) => printResult(options, drift, sanitize(describeDrift(drift)))),
      )
    return TE.flatMap(
      request(session, 'updateTask', { params: before, body: branchesOf(options) }),
      (task) => {
        if (task.handoffCount > before.handoffCount) {
          printStatus('The base branch conflicts with the task, so its agent resolves that.')
          return leaveOrWatch(session, options, before)(task)
        }
        const branch = options.into ?? task.base?.branch
        return TE.right(printResult(options, task, sanitize(`The task has all of ${branch}.`)))
      },
    )
  })
