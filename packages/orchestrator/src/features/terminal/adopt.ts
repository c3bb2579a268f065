// Makes a task of a conversation that began in a program's terminal. That and the checkout stay as they are.
import { randomUUID } from 'node:crypto'
import { join } from 'node:path'
import { findPrograms, type PastSession } from '@baton/agents'
import { adoptedEntries, DEFAULT_AGENT, modelChosen, toTask } from '@baton/domain'
import type { Fact, TaskEntry } from '@baton/domain'
import { folderWithin, planWorktree, restoreWorktree, snapshotCheckout } from '@baton/git'
import type { ReplyOf, Routes } from '@baton/shared'
import { clip, limits } from '@baton/shared/internal'
import * as E from 'fp-ts/lib/Either.js'
import { pipe } from 'fp-ts/lib/function.js'
import * as TE from 'fp-ts/lib/TaskEither.js'
import { fromPromise, orFail, skip, type Failure, type Fallible } from '../../engine/failure.js'
import { defineRoutes } from '../../http/handler.js'
import { chooseAgent } from '../models/choose.js'
import { requestedRepo } from '../repositories/find.js'
import { inWorktree } from '../worktrees/locate.js'
import { currentWorktree, placeForWorktree, type WorktreePorts } from '../worktrees/prepare.js'
import { activityOf, readSession } from './sessions.js'
import { taskCreated } from '@baton/domain'

const TITLE_CHARS = 500

interface Checkout {
  readonly repo: string
  readonly folder: string | null
  /** Where the program was run. */
  readonly cwd: string
}

const findFolder = (
  ports: WorktreePorts,
  typed: string | null | undefined,
  signal: AbortSignal,
): Fallible<Checkout> =>
  pipe(
    requestedRepo(ports, typed, signal),
    orFail('malformed', 'Give repo: the folder in which the conversation was held.'),
    TE.bindTo('repo'),
    TE.bind('folder', ({ repo }) => fromPromise(() => folderWithin(repo, typed ?? repo))),
    TE.let('cwd', ({ repo, folder }) => join(repo, folder ?? '')),
  )

/** A program that cannot be asked does not hide the others' conversations. */
const listAll = async (
  { programs, machine }: WorktreePorts,
  checkout: Checkout,
  signal: AbortSignal,
): Promise<ReplyOf<Routes['listSessions']>> => {
  const installed = findPrograms(machine.env).filter(({ path, can }) => path && can.terminal)
  const answers = await Promise.all(
    installed.map(({ provider }) =>
      pipe(
        programs.ask({ ...checkout, provider }, (it, query) => it.listSessions?.(query), signal),
        TE.map((sessions) => (sessions ?? []).map((session) => ({ provider, ...session }))),
        TE.mapLeft(({ detail }) => ({ provider, reason: detail })),
      )(),
    ),
  )
  const items = answers
    .flatMap((answer) => (E.isRight(answer) ? answer.right : []))
    .map((session) => ({ ...session, title: clip(session.title, TITLE_CHARS) }))
    .sort((a, b) => b.updatedAt.localeCompare(a.updatedAt))
    .slice(0, limits.pageItems)
  return { items, skipped: answers.filter(E.isLeft).map(({ left }) => left) }
}

const titleOf = ({ title, exchanges }: PastSession): string =>
  clip(title.trim() || exchanges[0]?.input.trim() || 'An adopted conversation', TITLE_CHARS)

/** The facts of a worktree that begins with the checkout's files, uncommitted work included. */
const copyCheckout = (
  ports: WorktreePorts,
  repo: string,
  task: { id: string; description: string },
  signal: AbortSignal,
): Fallible<readonly Fact[]> => {
  const { name, path } = placeForWorktree(ports, task)
  const [onWorkers, leftOut] = [ports.workers !== null, { count: 0, files: [] }]
  return pipe(
    planWorktree({ repo, name, base: null, baseBranch: null }, signal),
    TE.bind('snapshot', () => snapshotCheckout(repo, task.id, signal)),
    TE.map(({ branch, base, snapshot }) => [
      { type: 'WorktreeCreated', branch, path, base: { ...base, leftOut }, onWorkers },
      { type: 'SnapshotTaken', side: null, snapshot },
    ]),
  )
}

/** The folder is there to be looked at. If it cannot be made now, the first turn tries again. */
const makeFolder = (ports: WorktreePorts, taskId: string): Fallible<unknown> => {
  const [id, { stopping }] = [{ taskId, name: null }, ports.server]
  const restore = TE.flatMap(currentWorktree(ports, id, stopping), (it) =>
    restoreWorktree(it, stopping),
  )
  return TE.orElseW(({ detail }: Failure) => {
    const content = `Baton could not make the task's worktree. ${detail}`
    return TE.right(ports.activity.add({ type: 'error', content, taskId }))
  })(inWorktree(ports, id, restore))
}

export const adoptRoutes = defineRoutes((ports: WorktreePorts) => ({
  listSessions: ({ query, signal }) =>
    TE.flatMap(findFolder(ports, query.repo, signal), (checkout) =>
      fromPromise(() => listAll(ports, checkout, signal)),
    ),

  adoptSession: ({ body: { provider, sessionId: session, ...body }, request, signal }) => {
    const { tasks, repos, programs, store } = ports
    const agentName = body.agentName ?? DEFAULT_AGENT
    return pipe(
      findFolder(ports, body.repo, signal),
      TE.bind('past', (checkout) =>
        readSession(programs, { ...checkout, provider }, session, signal),
      ),
      TE.bind('chosen', ({ repo }) =>
        chooseAgent(ports, { repo, agentName, earlier: null, asked: { provider } }),
      ),
      TE.bind('settings', () => fromPromise(store.readSettings)),
      TE.flatMap(({ repo, folder, past, chosen: { agent, choice }, settings: { budget } }) => {
        const { exchanges } = past
        const [taskId, timestamp] = [randomUUID(), new Date().toISOString()]
        const task = { id: taskId, description: titleOf(past), budget, isChat: true }
        const place = { repo: repos.addressOf(repo), folder, baseBranch: null }
        const created = taskCreated({ ...task, ...place, defaultAgent: agent.name })
        const entriesWith = (files: readonly Fact[]): E.Either<Failure, readonly TaskEntry[]> => {
          const beginning = [created, ...modelChosen({ choice: null }, choice), ...files]
          return adoptedEntries({ beginning, agent, session, exchanges }, timestamp)
        }
        const activity = exchanges.flatMap((exchange, handoffIndex) =>
          activityOf([exchange], { taskId, handoffIndex, timestamp }),
        )
        return pipe(
          // A refusal comes before git writes anything.
          TE.fromEither(entriesWith([])),
          TE.flatMap(() => copyCheckout(ports, repo, task, signal)),
          TE.flatMapEither(entriesWith),
          TE.flatMap((entries) => tasks.create(taskId, entries, { request, activity })),
        )
      }),
      TE.tap(({ id }) => (ports.workers ? skip : makeFolder(ports, id))),
      TE.map(toTask),
    )
  },
}))
