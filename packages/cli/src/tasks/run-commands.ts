// The commands that set agents to work.
import { text as readAll } from 'node:stream/consumers'
import { readTextFile } from '@baton/agents'
import type { Budget, Task } from '@baton/shared'
import { allows } from '@baton/shared/internal'
import * as E from 'fp-ts/lib/Either.js'
import { pipe } from 'fp-ts/lib/function.js'
import * as TE from 'fp-ts/lib/TaskEither.js'
import { printResult, printStatus, reportFailure, usageError } from '../core/terminal.js'
import { shortId, statusText } from './describe.js'
import type { MergeOptions } from './one-shot-commands.js'
import { sendReply } from './replies.js'
import { refused, request, type Attempt } from './request.js'
import { chooseRepo, withSession, withTask, type Session, type SessionOptions } from './session.js'
import { watch } from './watch.js'

interface AgentOptions extends SessionOptions {
  readonly agent?: string
}

interface RunOptions extends AgentOptions {
  readonly workflow?: string
  readonly base?: string
  readonly unattended?: boolean
}

/** Deletes a task that cannot be started, so that a mistyped agent name leaves nothing behind. */
const startOrDelete =
  (session: Session, id: string, { agent, workflow, unattended }: RunOptions): Attempt<unknown> =>
  async () => {
    const body = { agentName: agent, workflow, unattended }
    const started = await session.call('startTask', { params: { id }, body })
    if (E.isRight(started)) return E.right(printStatus(`Task ${shortId(id)}`))
    await session.call('deleteTask', { params: { id } })
    const problem = started.left
    return E.left(problem.status === 422 ? usageError(problem.detail) : refused(problem))
  }

export const run = async (words: readonly string[], options: RunOptions): Promise<number> => {
  const typed = words.join(' ')
  const description = typed === '-' ? await readAll(process.stdin) : typed
  if (description.trim() === '') return reportFailure(usageError('Describe the task.'))
  const body = { description, baseBranch: options.base }
  return withSession(options, (session) =>
    pipe(
      chooseRepo(session, options),
      TE.flatMap((repo) => request(session, 'createTask', { body: { ...body, repo } })),
      TE.tap(({ id }) => startOrDelete(session, id, options)),
      TE.flatMap(({ id }) => watch(session, id, 0, options)),
    ),
  )
}

/** Leaves the task to the server. A command that is its own server has to stay with the task. */
const leaveOrWatch =
  (session: Session, options: SessionOptions, sinceSeq?: number) =>
  (task: Task): Attempt<number> =>
    session.alone
      ? watch(session, task.id, sinceSeq ?? task.seq, options)
      : async () => E.right(printResult(options, task, `${task.id}  ${statusText(task.status)}`))

export const answer = (id: string, texts: string[], options: SessionOptions): Promise<number> =>
  withTask(id, options, (session, task) =>
    TE.flatMap(sendReply(session, task, texts), leaveOrWatch(session, options, task.seq)),
  )

type BudgetOptions = Partial<Record<keyof Budget, number>>

export const resume = (id: string, options: AgentOptions & BudgetOptions): Promise<number> => {
  const { agent: agentName, maxHandoffs, maxTokens, maxCostUsd, maxMinutes } = options
  const budget = { maxHandoffs, maxTokens, maxCostUsd, maxMinutes }
  const body = { agentName, budget: Object.values(budget).some(Boolean) ? budget : null }
  return withTask(id, options, (session, task) => {
    const watching = watch(session, task.id, task.seq, options)
    if (!allows(task, 'resume')) return watching
    return TE.flatMap(request(session, 'resumeTask', { params: task, body }), () => watching)
  })
}

export const resolve = (id: string, options: AgentOptions & MergeOptions): Promise<number> => {
  const { agent: agentName, into, from, anyway, expectTree } = options
  const body = { agentName, into, from, anyway, expectTree }
  return withTask(id, options, (session, task) => {
    const started = request(session, 'resolveConflicts', { params: task, body })
    return TE.flatMap(started, () => watch(session, task.id, task.seq, options))
  })
}

type ForkOptions = AgentOptions & { readonly input?: string; readonly inputFile?: string }

export const fork = async (id: string, index: number, options: ForkOptions): Promise<number> => {
  const input = options.inputFile ? await readTextFile(options.inputFile) : options.input
  const body = { handoffIndex: index, input, agentName: options.agent }
  return withTask(id, options, (session, params) =>
    TE.flatMap(request(session, 'forkTask', { params, body }), leaveOrWatch(session, options)),
  )
}
