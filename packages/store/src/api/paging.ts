import type { Page, PhaseEvent, TaskSummary } from '@baton/shared'
import { limits } from '@baton/shared/internal'
import type { PageQuery, Store, TaskQuery } from './store.js'

type Pages<A> = AsyncGenerator<readonly A[]>

async function* pagesOf<A>(read: (query: PageQuery) => Promise<Page<A>>): Pages<A> {
  const limit = limits.pageItems
  for (let page = await read({ limit }); ; page = await read({ limit, cursor: page.next })) {
    yield page.items
    if (page.next === null) return
  }
}

/** All of a task's activity, with the raw lines. */
export const activityPages = (store: Store, taskId: string): Pages<PhaseEvent> =>
  pagesOf((page) => store.readActivity(taskId, { ...page, raw: true }))

export const taskPages = (store: Store, filter: Partial<TaskQuery> = {}): Pages<TaskSummary> =>
  pagesOf((page) => store.listTasks({ ...filter, ...page }))
