import type { HistoryEvent, Page } from '@baton/shared'
import {
  Fact,
  type Entry,
  foldConversation,
  phasesOf,
  toHistoryEvent,
  toTask,
} from '@baton/shared/internal'
import type { Store } from '@baton/store'
import * as E from 'fp-ts/lib/Either.js'
import { refuse } from '../../core/command.js'
import type { Services } from '../../runtime/services.js'
import { andThen, type Outcome } from '../../runtime/outcome.js'
import { noSuchTask } from '../../runtime/tasks.js'
import { DEFAULT_PAGE_ITEMS, type Handlers } from '../handler.js'
import { phaseData } from '../../workflows/phase-data.js'

const FACTS_AT_ONCE = 500

const readHistory = async (
  store: Store,
  id: string,
  after: number,
  limit: number,
): Promise<Page<HistoryEvent>> => {
  const events: HistoryEvent[] = []
  for (let from: number | undefined = after; from !== undefined && events.length <= limit;) {
    const entries: readonly Entry[] = await store.readFacts(Fact, id, from, FACTS_AT_ONCE)
    events.push(...entries.flatMap((entry) => toHistoryEvent(entry) ?? []))
    from = entries.at(-1)?.seq
  }
  const items = events.slice(0, limit)
  return { items, next: events.length > limit ? String(items.at(-1)?.seq) : null }
}

type Names =
  'listTasks' | 'getTask' | 'history' | 'phases' | 'conversation' | 'activity' | 'getAttachment'

export const readHandlers = ({ store, tasks }: Services): Pick<Handlers, Names> => {
  const ofTask = async <A>(id: string, read: () => Promise<A>): Promise<Outcome<A>> =>
    (await store.readSummary(id)) ? E.right(await read()) : noSuchTask(id)
  return {
    listTasks: async ({
      query: { cursor, limit = DEFAULT_PAGE_ITEMS, lane, status, q, idPrefix },
    }) => {
      const words = q?.split(/\s+/).filter(Boolean)
      return E.right(
        await store.listTasks({
          cursor,
          limit,
          lane,
          statuses: status?.split(','),
          words,
          idPrefix,
        }),
      )
    },
    getTask: async ({ params }) => E.map(toTask)(await tasks.read(params.id)),
    history: ({ params: { id }, query: { cursor = '0', limit = DEFAULT_PAGE_ITEMS } }) =>
      ofTask(id, () => readHistory(store, id, Number(cursor), limit)),
    phases: ({ params: { id }, query: { cursor = '0', limit = DEFAULT_PAGE_ITEMS } }) =>
      andThen(tasks.read(id), async (state) => {
        const end = Number(cursor) + limit
        const items = await Promise.all(
          phasesOf(state)
            .slice(Number(cursor), end)
            .map((phase) => phaseData(store, id, phase)),
        )
        return E.right({ items, next: end < state.phaseCount ? String(end) : null })
      }),
    conversation: async ({ params: { id }, query: { after = 0 } }) => {
      const whole = foldConversation(await store.readFacts(Fact, id))
      return whole
        ? E.right({ ...whole, messages: whole.messages.filter(({ seq }) => seq > after) })
        : noSuchTask(id)
    },
    activity: ({ params: { id }, query }) =>
      ofTask(id, () =>
        store.readActivity(id, { ...query, limit: query.limit ?? DEFAULT_PAGE_ITEMS }),
      ),
    getAttachment: ({ params: { id, filename } }) =>
      andThen(
        ofTask(id, () => store.readAttachment(id, filename)),
        (bytes) =>
          bytes
            ? E.right(bytes)
            : refuse('not_found', `The task has no attachment named "${filename}".`),
      ),
  }
}
