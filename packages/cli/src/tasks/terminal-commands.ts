// The commands that move a conversation between Baton and its program's own terminal.
import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { childEnvironment } from '@baton/process'
import type { ReplyOf, Routes, Task, TaskSummary } from '@baton/shared'
import { messageOf, plural, type SessionInfo } from '@baton/shared/internal'
import * as E from 'fp-ts/lib/Either.js'
import { pipe } from 'fp-ts/lib/function.js'
import * as TE from 'fp-ts/lib/TaskEither.js'
import { exitCodes, fail, failed, formatTable, print, printJson, printResult, printStatus } from '../core/terminal.js'
import { reportFailure, sanitize, usageError, type Failure } from '../core/terminal.js'
import { describeStop, minuteOf, shortId, titleOf } from './describe.js'
import { findTask, request, type Attempt } from './request.js'
import { chooseRepo, inSession, withSession, withTask, type Session, type SessionOptions } from './session.js'
import { watch } from './watch.js'

type AdoptOptions = SessionOptions & { readonly provider?: string; readonly agent?: string }
type Conversation = Pick<SessionInfo, 'provider' | 'sessionId'>

const listConversations = (session: Session, repo: string | undefined, { provider }: AdoptOptions): Attempt<readonly SessionInfo[]> => {
  const isWanted = (it: { provider: string }): boolean => [undefined, it.provider].includes(provider?.toLowerCase())
  return pipe(
    request(session, 'listSessions', { query: { repo } }),
    TE.map(({ items, skipped }) => {
      for (const it of skipped.filter(isWanted)) printStatus(sanitize(`Skipped ${it.provider}: ${it.reason}`))
      return items.filter(isWanted)
    }),
  )
}

const printConversations = (items: readonly SessionInfo[], { json }: SessionOptions): number => {
  const rows = items.map((it) => [it.sessionId, it.provider, minuteOf(it.updatedAt), titleOf(it.title)])
  if (json) printJson({ items })
  else if (rows.length === 0) printStatus('No program has a conversation in this repository.')
  else print(formatTable([['ID', 'PROVIDER', 'CHANGED', 'TITLE'], ...rows]))
  return exitCodes.done
}

/** With a provider, an id that is not listed is tried as it is, since a list has only the latest. */
export const findConversation = (items: readonly Conversation[], typed: string, provider?: string): E.Either<Failure, Conversation> => {
  const id = typed.trim()
  if (id === '') return E.left(usageError("The conversation's id is empty."))
  const exact = items.filter(({ sessionId }) => sessionId === id)
  const begins = ({ sessionId }: Conversation): boolean => sessionId.toLowerCase().startsWith(id.toLowerCase())
  const [first, second] = exact.length > 0 ? exact : items.filter(begins)
  if (second) return E.left(usageError(`Several ids begin with "${id}". See baton adopt.`))
  const found = first ?? (provider && { provider: provider.toLowerCase(), sessionId: id })
  return found
    ? E.right(found)
    : E.left(failed(`No conversation in this repository has an id that begins with "${id}". See baton adopt.`))
}

export const adopt = (typed: string | undefined, options: AdoptOptions): Promise<number> =>
  withSession(options, (session) =>
    TE.flatMap(chooseRepo(session, options), (repo) => {
      const listed = listConversations(session, repo, options)
      if (typed === undefined) return pipe(listed, TE.map((items) => printConversations(items, options)))
      return pipe(
        listed,
        TE.flatMapEither((items) => findConversation(items, typed, options.provider)),
        TE.flatMap(({ provider, sessionId }) =>
          request(session, 'adoptSession', { body: { provider, sessionId, repo, agentName: options.agent } }),
        ),
        TE.map((task) => (printStatus(describeStop(task)), printResult(options, task, task.id))),
      )
    }),
  )

/** Gives the terminal to a program until it ends. Says how it failed, or gives null. */
const runInTerminal = async ({ argv, cwd }: ReplyOf<Routes['attachTask']>): Promise<string | null> => {
  const [program = '', ...args] = argv
  const env = { ...childEnvironment(process.env), PWD: cwd }
  const child = spawn(program, args, { cwd, env, stdio: 'inherit' })
  const passOn = (signal: NodeJS.Signals): void => void child.kill(signal)
  // The terminal sends the first two to the program itself. This process must outlive all four.
  for (const signal of ['SIGINT', 'SIGQUIT']) process.on(signal, () => undefined)
  for (const signal of ['SIGTERM', 'SIGHUP']) process.on(signal, passOn)
  try {
    await once(child, 'exit')
  } catch (error) {
    return `${program} could not be started in ${cwd} (${messageOf(error)}).`
  }
  if (child.exitCode === 0 || child.signalCode === 'SIGINT') return null
  return `${program} ended with ${child.signalCode ?? `the exit code ${child.exitCode}`}.`
}

export const describeVisit = ({ agentChain }: Task, handoffsBefore: number): string => {
  const index = agentChain.findIndex((it, at) => at >= handoffsBefore && it.inTerminal)
  const visit = agentChain[index]
  if (!visit) return 'The conversation is back in Baton. Nothing was said in the terminal.'
  const files = plural(visit.changed?.count ?? 0, 'changed file')
  return `Recorded as handoff ${index}: ${plural(visit.turns.length, 'message')} and ${files}.`
}

const takeBack = (session: Session, before: TaskSummary, options: SessionOptions): Attempt<number> =>
  TE.flatMap(request(session, 'detachTask', { params: before }), (task) => {
    const text = describeVisit(task, before.handoffCount)
    if (!session.alone || !task.busy) return TE.right(printResult(options, task, text))
    // A message was queued meanwhile, and no server would see it through.
    printStatus(text)
    return watch(session, task.id, task, options)
  })

export const detach = (id: string, options: SessionOptions): Promise<number> =>
  withTask(id, options, (session, task) => takeBack(session, task, options))

const lend = (session: Session, id: string): Attempt<{ task: TaskSummary; command: ReplyOf<Routes['attachTask']> }> =>
  TE.flatMap(findTask(session, id), (task) => {
    const isAttached = task.status.type === 'waiting' && task.status.reason === 'attached'
    const hint = isAttached ? ` To take it back, use baton detach ${shortId(task.id)}.` : ''
    return pipe(
      request(session, 'attachTask', { params: task }),
      TE.mapBoth((failure) => failed(failure.message + hint), (command) => ({ task, command })),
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
    failure.type === 'refused' && failure.problem.status === 409 ? failure : failed(`${failure.message} ${advice}`),
  )
  const code = await withSession(options, (session) => withAdvice(takeBack(session, task, options)))
  return problem ? fail(problem) : code
}
