import { randomUUID } from 'node:crypto'
import { Fact, fitsInPrompt, toEntries, toHistoryEvent, toTask } from '@baton/domain'
import type { TaskEntry } from '@baton/domain'
import { findBranch } from '@baton/git'
import type { HistoryEvent, Page } from '@baton/shared'
import type { Store } from '@baton/store'
import { pipe } from 'fp-ts/lib/function.js'
import * as TE from 'fp-ts/lib/TaskEither.js'
import { fail, fromPromise, type Fallible } from '../../engine/failure.js'
import { DEFAULT_PAGE_ITEMS, type Handlers } from '../../http/handler.js'
import type { Ports } from '../../ports/ports.js'
import { resolveIfNamed } from '../agents/directory.js'
import { repoForTask } from '../repositories/find.js'

const FACTS_AT_ONCE = 500

const readHistory = async (
  store: Store,
  id: string,
  afterSeq: number,
  limit: number,
): Promise<Page<HistoryEvent>> => {
  const events: HistoryEvent[] = []
  for (let from: number | undefined = afterSeq; from !== undefined && events.length <= limit;) {
    const entries: readonly TaskEntry[] = await store.readFacts(Fact, id, from, FACTS_AT_ONCE)
    events.push(...entries.flatMap((entry) => toHistoryEvent(entry) ?? []))
    from = entries.at(-1)?.seq
  }
  const items = events.slice(0, limit)
  return { items, next: events.length > limit ? String(items.at(-1)?.seq) : null }
}

const requireBranch = (repo: string, branch: string, signal: AbortSignal): Fallible<unknown> =>
  TE.flatMap(findBranch(repo, branch, signal), (found) =>
    found
      ? TE.right(found)
      : fail(
          'unusable',
          `baseBranch must be a local branch, and ${repo} has none named "${branch}".`,
        ),
  )

export const taskRoutes = (
  ports: Ports<'store' | 'tasks' | 'agents' | 'repos' | 'server'>,
): Handlers<'listTasks' | 'getTask' | 'createTask' | 'history' | 'activity'> => {
  const { store, tasks, agents, repos } = ports

  /** Reads from the store without folding the task, which may be long. */
  const ifTaskExists = <A>(id: string, read: () => Promise<A>): Fallible<A> =>
    pipe(
      fromPromise(() => store.readSummary(id)),
      TE.flatMap((summary) =>
        summary ? fromPromise(read) : fail('not_found', `There is no task with the id "${id}".`),
      ),
    )

  return {
    listTasks: ({ query: { limit = DEFAULT_PAGE_ITEMS, status, q, ...query } }) => {
      const words = q?.split(/\s+/).filter(Boolean)
      return fromPromise(() =>
        store.listTasks({ ...query, limit, words, statuses: status?.split(',') }),
      )
    },

    getTask: ({ params }) => TE.map(toTask)(tasks.read(params.id)),

    createTask: ({ body, request, signal }) => {
      const { description, baseBranch = null, isChat = false } = body
      return pipe(
        TE.fromEither(fitsInPrompt('description', description)),
        TE.flatMap(() => repoForTask(ports, body.repo, signal)),
        TE.tap((repo) => (baseBranch ? requireBranch(repo, baseBranch, signal) : TE.right(null))),
        TE.bindTo('repo'),
        TE.bind('agent', ({ repo }) => resolveIfNamed(agents, repo, body.agentName)),
        TE.bind('settings', () => fromPromise(store.readSettings)),
        TE.flatMap(({ repo, agent, settings: { budget } }) => {
          const id = randomUUID()
          const fields = {
            id,
            description,
            repo: repos.addressOf(repo),
            budget,
            isChat,
            baseBranch,
          }
          const fact = {
            type: 'TaskCreated',
            ...fields,
            defaultAgent: agent?.name ?? null,
          } as const
          return tasks.create(id, toEntries(0, [fact], new Date().toISOString()), { request })
        }),
        TE.map(toTask),
      )
    },

    history: ({ params: { id }, query: { cursor = '0', limit = DEFAULT_PAGE_ITEMS } }) =>
      ifTaskExists(id, () => readHistory(store, id, Number(cursor), limit)),

    activity: ({ params: { id }, query }) =>
      ifTaskExists(id, () => store.readActivity(id, { limit: DEFAULT_PAGE_ITEMS, ...query })),
  }
}
