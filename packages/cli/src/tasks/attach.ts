// `baton attach` and `detach`: lend a task's conversation to its program's own terminal.
import { isLoopback, UNREAD_VISIT } from '@baton/orchestrator'
import type { ReplyOf, Routes, Task, TaskSummary } from '@baton/shared'
import { plural } from '@baton/shared/internal'
import * as E from 'fp-ts/lib/Either.js'
import { pipe } from 'fp-ts/lib/function.js'
import * as TE from 'fp-ts/lib/TaskEither.js'
import { runInForeground, type Foreground } from '../core/foreground.js'
import { fail, failed, printResult, printStatus, report } from '../core/terminal.js'
import { reportFailure, type Failure } from '../core/terminal.js'
import { shortId } from './describe.js'
import { findTask, request, type Attempt } from './request.js'
import { inSession, withSession, withTask, type Session, type SessionOptions } from './session.js'
import { watch } from './watch.js'

/** Gives the terminal to a program until it ends. Says how it failed, or gives null. */
const runInTerminal = async (command: Foreground): Promise<string | null> => {
  const ended = await runInForeground(command)
  if (E.isLeft(ended)) return ended.left
  const { exitCode, signalCode } = ended.right
  if (exitCode === 0 || signalCode === 'SIGINT') return null
  return `${command.argv[0]} ended with ${signalCode ?? `the exit code ${exitCode}`}.`
}

/** The index of the handoff that a visit has added, or -1. */
const findVisit = ({ agentChain }: Task, before: TaskSummary): number =>
  agentChain.findIndex((it, at) => at >= before.handoffCount && it.inTerminal)

const describeVisit = ({ agentChain }: Task, index: number): string => {
  const visit = agentChain[index]
  if (!visit) return 'The conversation is back in Baton. No new message was recorded.'
  const files = visit.changed
    ? plural(visit.changed.count, 'changed file')
    : 'changes that git could not count'
  return visit.input === UNREAD_VISIT
    ? `What was said in the terminal could not be read. Handoff ${index} has its ${files}.`
    : `Recorded as handoff ${index}: ${plural(visit.turns.length, 'message')} and ${files}.`
}

/** The server takes a conversation back even if it cannot read it, and says why in the activity. */
const printReadError = async (session: Session, task: Task, index: number): Promise<void> => {
  if (task.agentChain[index]?.input !== UNREAD_VISIT) return
  const read = await session.call('activity', { params: task, query: { handoffIndex: index } })
  for (const { type, content } of E.isRight(read) ? read.right.items : [])
    if (type === 'error') report(content)
}

const takeBack = (
  session: Session,
  before: TaskSummary,
  options: SessionOptions,
): Attempt<number> =>
  pipe(
    request(session, 'detachTask', { params: before }),
    TE.tapTask((task) => () => printReadError(session, task, findVisit(task, before))),
    TE.flatMap((task) => {
      const text = describeVisit(task, findVisit(task, before))
      if (!session.alone || !task.busy) return TE.right(printResult(options, task, text))
      // A message was queued meanwhile, and no server would see it through.
      printStatus(text)
      return watch(session, task.id, task, options)
    }),
  )

export const detach = (id: string, options: SessionOptions): Promise<number> =>
  withTask(id, options, (session, task) => takeBack(session, task, options))

const lend = (
  session: Session,
  id: string,
): Attempt<{ task: TaskSummary; command: ReplyOf<Routes['attachTask']> }> =>
  TE.flatMap(findTask(session, id), (task) => {
    // The command that the server names is run here, in a folder of the server's.
    if (!isLoopback(new URL(session.url).hostname))
      return TE.left(
        failed("Run baton attach on the server's own machine, with its local address."),
      )
    const isAttached = task.status.type === 'waiting' && task.status.reason === 'attached'
    const hint = isAttached ? ` Use baton detach ${shortId(task.id)}.` : ''
    return pipe(
      request(session, 'attachTask', { params: task }),
      TE.mapBoth(
        (failure) => failed(failure.message + hint),
        (command) => ({ task, command }),
      ),
    )
  })

/** It holds no server while the program runs, so one may start or stop in that time. */
export const attach = async (id: string, options: SessionOptions): Promise<number> => {
  const lent = await inSession(options, (session) => lend(session, id)())
  if (E.isLeft(lent)) return reportFailure(lent.left)
  const { task, command } = lent.right
  const problem = await runInTerminal(command)
  const advice = `To take the conversation back, use baton detach ${shortId(task.id)}.`
  const withAdvice = TE.mapLeft((failure: Failure) =>
    failure.type === 'refused' && failure.problem.status === 409
      ? failure
      : failed(`${failure.message} ${advice}`),
  )
  const code = await withSession(options, (session) => withAdvice(takeBack(session, task, options)))
  return problem ? fail(problem) : code
}
