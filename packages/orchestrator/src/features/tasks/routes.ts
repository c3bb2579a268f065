import { randomUUID } from 'node:crypto'
import { Fact, toEntries, toHistoryEvent, toTask } from '@baton/domain'
import type { TaskEntry } from '@baton/domain'
import type { HistoryEvent, Page } from '@baton/shared'
import type { Store } from '@baton/store'
import { pipe } from 'fp-ts/lib/function.js'
import * as TE from 'fp-ts/lib/TaskEither.js'
import { fromPromise, orFail, skip, type Fallible } from '../../engine/failure.js'
import { DEFAULT_PAGE_ITEMS, defineRoutes, runCommandOn } from '../../http/handler.js'
import type { Ports } from '../../ports/ports.js'
import { noteTaskOfIssue } from '../forge/issue-tasks.js'
import { factsForNewTask, type NewTaskPorts } from './new-task.js'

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

type TaskPorts = NewTaskPorts & Ports<'tasks' | 'standing'>

export const taskRoutes = defineRoutes((ports: TaskPorts) => {
  const { store, tasks, standing } = ports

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

    getTask: ({ params, query }) =>
      pipe(
        tasks.read(params.id),
        TE.flatMap(query.recorded ? TE.right : standing.task),
        TE.map(toTask),
      ),

    renameTask: (call) => runCommandOn(tasks, call, { type: 'Rename', ...call.body }),

    createTask: ({ body, request, signal }) => {
      const id = randomUUID()
      return pipe(
        factsForNewTask(ports, body, { id, partOf: null, isAutomatic: false }, signal),
        TE.flatMap((facts) =>
          tasks.create(id, toEntries(0, facts, new Date().toISOString()), { request }),
        ),
        TE.tapTask(({ issue }): Fallible<unknown> =>
          issue ? noteTaskOfIssue(store, issue.url, id) : skip,
        ),
        TE.map(toTask),
      )
    },

    history: ({ params: { id }, query: { cursor = '0', limit = DEFAULT_PAGE_ITEMS } }) =>
      ifTaskExists(id, () => readHistory(store, id, Number(cursor), limit)),

    activity: ({ params: { id }, query }) =>
      ifTaskExists(id, () => store.readActivity(id, { limit: DEFAULT_PAGE_ITEMS, ...query })),
  }
})
