// The commands that set agents to work.
import { text as readAll } from 'node:stream/consumers'
import { readTextFile } from '@baton/agents'
import { findRepository, isGitUrl } from '@baton/orchestrator'
import type { Task } from '@baton/shared'
import { allows } from '@baton/shared/internal'
import * as E from 'fp-ts/lib/Either.js'
import { exitCodes, print, printJson, tell, usageError } from '../terminal.js'
import { short, statusText } from './describe.js'
import { reply } from './replying.js'
import { accepted, inSession, wholeId, type Session, type SessionOptions } from './session.js'
import { watch } from './watch.js'
import type { MergeOptions } from './manage.js'

export interface RunOptions extends SessionOptions {
  readonly agent?: string
  readonly workflow?: string
  readonly base?: string
  readonly unattended?: boolean
}

/** The repository that the command was given, which is trusted, or else the one that it stands in. */
export const repoFor = async (
  session: Session,
  { repo, url }: SessionOptions,
): Promise<string | undefined> => {
  if (url || (repo && isGitUrl(repo))) return repo
  const found = await findRepository(repo ?? '.')
  if (E.isLeft(found) && repo !== undefined) throw usageError(found.left)
  if (E.isLeft(found))
    return void tell(`${found.left} Until then, tasks get the server's repository or an empty one.`)
  const { path, trusted, hasSettings } = await accepted(
    session.call('inspectRepo', { query: { path: found.right } }),
  )
  if (!trusted && hasSettings && repo !== undefined) {
    await accepted(session.call('trustRepo', { body: { path, trusted: true } }))
    tell(`The server now trusts ${path}.`)
  } else if (!trusted && hasSettings)
    tell(
      `The server does not trust ${path}, so its commands and workflows are skipped. To trust it, give it as --repo.`,
    )
  return path
}

export const run = async (words: readonly string[], options: RunOptions): Promise<number> => {
  const typed = words.join(' ')
  const description = typed === '-' ? await readAll(process.stdin) : typed
  if (description.trim() === '') throw usageError('Describe the task.')
  return inSession(options, async (session) => {
    const { agent: agentName, workflow, unattended, base: baseBranch } = options
    const { id } = await accepted(
      session.call('createTask', {
        body: { description, baseBranch, repo: await repoFor(session, options) },
      }),
    )
    const started = await session.call('startTask', {
      params: { id },
      body: { agentName, workflow, unattended },
    })
    if (E.isLeft(started)) {
      await session.call('deleteTask', { params: { id } })
      throw started.left.status === 422
        ? usageError(started.left.detail)
        : new Error(started.left.detail)
    }
    tell(`Task ${short(id)}`)
    return watch(session, started.right, 0, options)
  })
}

const taskAt = async (session: Session, typed: string): Promise<Task> =>
  accepted(session.call('getTask', { params: { id: await wholeId(session, typed) } }))

/** With no server to leave it to, the command itself stays with the task. */
const leave = async (
  session: Session,
  task: Task,
  sinceSeq: number,
  options: SessionOptions,
): Promise<number> => {
  if (session.alone) return watch(session, task, sinceSeq, options)
  if (options.json) printJson(task)
  else print(`${task.id}  ${statusText(task.status)}`)
  return exitCodes.done
}

export const answer = (
  id: string,
  texts: readonly string[],
  options: SessionOptions,
): Promise<number> =>
  inSession(options, async (session) => {
    const task = await taskAt(session, id)
    return leave(session, await accepted(reply(session, task, texts)), task.seq, options)
  })

export interface ResumeOptions extends SessionOptions {
  readonly agent?: string
  readonly maxHandoffs?: number
  readonly maxTokens?: number
  readonly maxCostUsd?: number
  readonly maxMinutes?: number
}

export const resume = (id: string, options: ResumeOptions): Promise<number> =>
  inSession(options, async (session) => {
    const task = await taskAt(session, id)
    const { agent: agentName, maxHandoffs, maxTokens, maxCostUsd, maxMinutes } = options
    const limits = { maxHandoffs, maxTokens, maxCostUsd, maxMinutes }
    const body = { agentName, budget: Object.values(limits).some(Boolean) ? limits : null }
    if (allows(task, 'resume'))
      await accepted(session.call('resumeTask', { params: { id: task.id }, body }))
    return watch(session, task, task.seq, options)
  })

export interface ForkOptions extends SessionOptions {
  readonly agent?: string
  readonly input?: string
  readonly inputFile?: string
}

export const fork = async (
  id: string,
  handoffIndex: number,
  options: ForkOptions,
): Promise<number> => {
  const input = options.inputFile ? await readTextFile(options.inputFile) : options.input
  return inSession(options, async (session) => {
    const params = { id: await wholeId(session, id) }
    const task = await accepted(
      session.call('forkTask', { params, body: { handoffIndex, input, agentName: options.agent } }),
    )
    return leave(session, task, task.seq, options)
  })
}

export const resolve = (
  id: string,
  options: MergeOptions & { readonly agent?: string },
): Promise<number> =>
  inSession(options, async (session) => {
    const { agent: agentName, into, from, anyway } = options
    const before = await taskAt(session, id)
    const task = await accepted(
      session.call('resolveConflicts', {
        params: { id: before.id },
        body: { agentName, into, from, anyway },
      }),
    )
    return watch(session, task, before.seq, options)
  })
