import { randomUUID } from 'node:crypto'
import { Fact, fitsInPrompt, taskCreated, toEntries, toHistoryEvent, toTask } from '@baton/domain'
import type { TaskEntry } from '@baton/domain'
import { findBranch, folderWithin } from '@baton/git'
import type { HistoryEvent, Page } from '@baton/shared'
import type { Store } from '@baton/store'
import { pipe } from 'fp-ts/lib/function.js'
import * as TE from 'fp-ts/lib/TaskEither.js'
import { fromPromise, orFail, skip, type Fallible } from '../../engine/failure.js'
import { DEFAULT_PAGE_ITEMS, defineRoutes, runCommandOn } from '../../http/handler.js'
import type { Ports } from '../../ports/ports.js'
import { repoForTask } from '../repositories/find.js'
import { asDependency, readNeeded, sharedBranch } from '../dependencies/lookup.js'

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

const requireBranch = (repo: string, name: string, signal: AbortSignal): Fallible<unknown> =>
  pipe(
    findBranch(repo, name, signal),
    orFail('unusable', `baseBranch must be a local branch, and ${repo} has none named "${name}".`),
  )

type TaskPorts = Ports<'store' | 'tasks' | 'agents' | 'repos' | 'server' | 'standing'>

export const taskRoutes = defineRoutes((ports: TaskPorts) => {
  const { store, tasks, agents, repos, standing } = ports

  /** Reads from the store without folding the task, which may be long. */
  const ifTaskExists = <A>(id: string, read: () => Promise<A>): Fallible<A> =>
    pipe(
      fromPromise(() => store.readSummary(id)),
      orFail('not_found', `There is no task with the id "${id}".`),
      TE.flatMap(() => fromPromise(read)),
    )

  return {
    listTasks: ({ query: { limit = DEFAULT_PAGE_ITEMS, status, q, ...query } }) => {
      const words = q?.split(/\s+/).filter(Boolean)
      const filter = { ...query, limit, words, statuses: status?.split(',') }
      return fromPromise(async () => {
        const page = await store.listTasks(filter)
        if (!(await standing.list(page.items))) return page
        // The page keeps its tasks and their order, which reading it again would change.
        const items = await Promise.all(
          page.items.map(async (it) => (await store.readSummary(it.id)) ?? it),
        )
        return { ...page, items }
      })
    },

    getTask: ({ params }) => pipe(tasks.read(params.id), TE.flatMap(standing.task), TE.map(toTask)),

    renameTask: (call) => runCommandOn(tasks, call, { type: 'Rename', ...call.body }),

    createTask: ({ body, request, signal }) => {
      const { description, baseBranch = null, isChat = false, after = [] } = body
      return pipe(
        TE.fromEither(fitsInPrompt('description', description)),
        TE.flatMap(() => repoForTask(ports, body.repo, signal)),
        TE.tap((repo) => (baseBranch ? requireBranch(repo, baseBranch, signal) : skip)),
        TE.bindTo('repo'),
        TE.bind('folder', ({ repo }) => fromPromise(() => folderWithin(repo, body.repo ?? repo))),
        TE.bind('agent', ({ repo }) => agents.resolveIfNamed(repo, body.agentName)),
        TE.bind('settings', () => fromPromise(store.readSettings)),
        TE.bind('needed', ({ repo }) => readNeeded(store, repos.addressOf(repo), after)),
        TE.bind('baseBranch', ({ repo, needed: [first] }): Fallible<string | null> =>
          first
            ? sharedBranch(repo, baseBranch ?? first.base?.branch, signal)
            : TE.right(baseBranch),
        ),
        TE.flatMap(({ repo, folder, agent, baseBranch, needed, settings: { budget } }) => {
          const id = randomUUID()
          const place = {
            repo: repos.addressOf(repo),
            folder,
            baseBranch,
            defaultAgent: agent?.name ?? null,
          }
          const dependencies = needed.map(asDependency)
          const facts = [
            taskCreated({ id, description, budget, isChat, ...place }),
            ...(needed.length > 0 ? [{ type: 'DependenciesSet', dependencies } as const] : []),
          ]
          return tasks.create(id, toEntries(0, facts, new Date().toISOString()), { request })
        }),
        TE.map(toTask),
      )
    },

    history: ({ params: { id }, query: { cursor = '0', limit = DEFAULT_PAGE_ITEMS } }) =>
      ifTaskExists(id, () => readHistory(store, id, Number(cursor), limit)),

    activity: ({ params: { id }, query }) =>
      ifTaskExists(id, () => store.readActivity(id, { limit: DEFAULT_PAGE_ITEMS, ...query })),
  }
})
