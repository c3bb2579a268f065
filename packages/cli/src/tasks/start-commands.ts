// The commands that begin a task's work: run, plan and start.
import type { Plan, Task } from '@baton/shared'
import { isIssueAddress } from '@baton/shared/internal'
import * as E from 'fp-ts/lib/Either.js'
import { pipe } from 'fp-ts/lib/function.js'
import * as TE from 'fp-ts/lib/TaskEither.js'
import { printResult, printStatus, reportFailure, sanitize, usageError } from '../core/terminal.js'
import { readWords } from '../core/words.js'
import { choiceOf, type ChoiceOptions } from './choice.js'
import { describePlan, describeStop, shortId } from './describe.js'
import { BEGINNING, type Since } from './progress.js'
import { findTask, request, unusableAsUsage, type Attempt } from './request.js'
import {
  chooseRepo,
  needsServer,
  withSession,
  withTask,
  type Session,
  type SessionOptions,
} from './session.js'
import { printOutcome, waitForStop, watch } from './watch.js'

interface CreateOptions extends SessionOptions {
  readonly agent?: string
  readonly base?: string
  readonly sandbox?: boolean
  readonly after?: readonly string[]
  readonly issue?: string
}

interface RunOptions extends CreateOptions, ChoiceOptions {
  readonly workflow?: string
  readonly unattended?: boolean
  readonly detach?: boolean
  readonly land?: boolean
  readonly expand: boolean
}

const NO_TEXT = 'Describe the task.'

/** Deletes a task that cannot begin, so that a mistyped agent name leaves nothing behind. */
const createAndBegin = (
  session: Session,
  description: string,
  options: CreateOptions,
  begin: (id: string) => Attempt<Task>,
): Attempt<Task> =>
  pipe(
    chooseRepo(session, options),
    TE.bindTo('repo'),
    TE.bind('needed', () =>
      TE.traverseSeqArray((typed: string) => findTask(session, typed))(options.after ?? []),
    ),
    // Where this command is the server, nothing else would go on with them.
    TE.tapTask(
      ({ needed }) =>
        () =>
          Promise.all(needed.map(({ id }) => session.takeUp(id))),
    ),
    TE.flatMap(({ repo, needed }) => {
      const after = options.after && needed.map(({ id }) => id)
      const issue = options.issue ?? (isIssueAddress(description) ? description : undefined)
      const own = description.trim() === '' || description === issue ? undefined : description
      return request(session, 'createTask', {
        body: { description: own, issue, baseBranch: options.base, repo, after },
      })
    }),
    TE.flatMap(({ id }) => async () => {
      const begun = await unusableAsUsage(begin(id))()
      if (E.isRight(begun)) printStatus(`Task ${shortId(id)}`)
      else await session.call('deleteTask', { params: { id } })
      return begun
    }),
  )

const startTask = (session: Session, id: string, options: RunOptions): Attempt<Task> => {
  const { agent: agentName, workflow, unattended, sandbox, expand, land } = options
  const body = { agentName, workflow, unattended, sandbox, expand, land, ...choiceOf(options) }
  return request(session, 'startTask', { params: { id }, body })
}

/** With --detach it starts nothing unless a server will go on with the task. */
const startAndFollow = (
  session: Session,
  start: Attempt<Task>,
  since: Since,
  options: RunOptions,
): Attempt<number> =>
  options.detach
    ? pipe(
        needsServer(session, '--detach'),
        TE.flatMap(() => start),
        TE.map((task) => {
          printStatus(`Next: baton logs -f ${shortId(task.id)}`)
          return printResult(options, task, task.id)
        }),
      )
    : TE.flatMap(start, ({ id }) => watch(session, id, since, options))

export const run = async (words: readonly string[], options: RunOptions): Promise<number> => {
  const { text, isTyped } = await readWords(words)
  if (text.trim() === '' && !options.issue) return reportFailure(usageError(NO_TEXT))
  const flags = { ...options, expand: options.expand && isTyped }
  return withSession(options, (session) => {
    const start = createAndBegin(session, text, options, (id) => startTask(session, id, flags))
    return startAndFollow(session, start, BEGINNING, options)
  })
}

/** The description may have come from anywhere, so it is not expanded. */
export const start = (id: string, options: Omit<RunOptions, 'expand'>): Promise<number> =>
  withTask(id, options, (session, task) => {
    const flags = { ...options, expand: false }
    return startAndFollow(session, unusableAsUsage(startTask(session, task.id, flags)), task, flags)
  })

const printPlan = (task: Task, plan: Plan, options: SessionOptions): number => {
  const code = printResult(options, task, sanitize(describePlan(plan)))
  if (task.status.type === 'planned') printStatus(describeStop(task))
  return code
}

const waitForPlan = (
  session: Session,
  id: string,
  since: Since,
  options: SessionOptions,
): Attempt<number> =>
  pipe(
    waitForStop(session, id, since, options),
    TE.map((task) =>
      task.status.type === 'planned' && task.plan
        ? printPlan(task, task.plan, options)
        : printOutcome(task, since, options),
    ),
  )

const TASK_ID = /^[\da-f][\da-f-]*$/i

/** Plans a new task. Given an id, it prints that task's plan, which is made first if there is none. */
export const plan = async (words: readonly string[], options: CreateOptions): Promise<number> => {
  const { text, isTyped } = await readWords(words)
  if (text.trim() === '') return reportFailure(usageError(NO_TEXT))
  const planTask = (session: Session, id: string): Attempt<Task> =>
    request(session, 'planTask', {
      params: { id },
      body: { agentName: options.agent, sandbox: options.sandbox },
    })
  if (!isTyped || !TASK_ID.test(text))
    return withSession(options, (session) =>
      pipe(
        createAndBegin(session, text, options, (id) => planTask(session, id)),
        TE.flatMap(({ id }) => waitForPlan(session, id, BEGINNING, options)),
      ),
    )
  return withTask(text, options, (session, { id }) =>
    TE.flatMap(request(session, 'getTask', { params: { id } }), (task) => {
      if (task.plan && options.agent === undefined)
        return TE.right(printPlan(task, task.plan, options))
      const begun = task.status.type === 'planning' ? TE.right(task) : planTask(session, id)
      return TE.flatMap(begun, () => waitForPlan(session, id, task, options))
    }),
  )
}
