import type { TaskSummary } from '@baton/shared'
import { laneOf, type Lane } from '@baton/shared/internal'
import { call, type Cmd, type ReplyTo, type Update } from '../../app/commands.js'
import { fromResult, loading, mapRemote, valueOf } from '../../app/remote.js'
import type { Msg } from './messages.js'
import { lanes, type Model } from './model.js'
import { onChatCreated, startChat } from '../../app/new-chat.js'

const PAGE_ITEMS = 30
const RECENT_TASKS = 100

export const init: Model = {
  action: null,
  search: '',
  columns: { attention: loading, working: loading, ready: loading, finished: loading },
  recent: [],
}

const load = (q: string, lane: Lane, cursor?: string): Cmd =>
  call('listTasks', { query: { lane, q, cursor, limit: PAGE_ITEMS } })

const loadAll = (q: string): readonly Cmd[] => lanes.map((lane) => load(q, lane))

const matches = (search: string, task: TaskSummary): boolean =>
  search
    .toLowerCase()
    .split(/\s+/)
    .every((word) => task.description.toLowerCase().includes(word))

/** Puts a changed task at the top of its column, or takes a deleted one off the board. */
const place = (model: Model, { id, task }: Model['recent'][number]): Model => {
  const shown = lanes
    .flatMap((lane) => valueOf(model.columns[lane])?.items ?? [])
    .find((it) => it.id === id)
  const latest = task && shown && shown.seq > task.seq ? shown : task
  const wanted = latest && (shown || matches(model.search, latest)) ? [latest] : []
  const column = (lane: Lane): Model['columns'][Lane] =>
    mapRemote(model.columns[lane], (page) => ({
      ...page,
      items: [
        ...wanted.filter((it) => laneOf(it.status) === lane),
        ...page.items.filter((it) => it.id !== id),
      ].sort((a, b) => b.updatedAt.localeCompare(a.updatedAt)),
    }))
  const columns = {
    attention: column('attention'),
    working: column('working'),
    ready: column('ready'),
    finished: column('finished'),
  }
  return { ...model, columns }
}

const onPage = (model: Model, { request: { query }, result }: ReplyTo<'listTasks'>): Model => {
  if (!query?.lane || query.q !== model.search) return model
  const earlier = query.cursor ? (valueOf(model.columns[query.lane])?.items ?? []) : []
  const column = mapRemote(fromResult(result), ({ items, next }) => ({
    next,
    items: [...earlier, ...items.filter(({ id }) => !earlier.some((it) => it.id === id))],
  }))
  return model.recent.reduce(place, {
    ...model,
    columns: { ...model.columns, [query.lane]: column },
  })
}

export const update = (model: Model, msg: Msg): Update<Model> => {
  switch (msg.type) {
    case 'Connected':
      return [{ ...model, recent: [] }, loadAll(model.search)]
    case 'TypedSearch':
      return [{ ...model, search: msg.text, recent: [] }, loadAll(msg.text)]
    case 'ClickedMore': {
      const next = valueOf(model.columns[msg.lane])?.next
      return [model, next ? [load(model.search, msg.lane, next)] : []]
    }
    case 'ChoseExport':
      return [model, [{ type: 'Import', file: msg.file }]]
    case 'ClickedNewChat':
      return startChat(model)
    case 'Replied':
      if (msg.route === 'createTask') return onChatCreated(model, msg)
      return [msg.route === 'listTasks' ? onPage(model, msg) : model, []]
    case 'Streamed': {
      const { event } = msg
      if (event.kind !== 'task' && event.kind !== 'deleted') return [model, []]
      const change = { id: event.taskId, task: event.kind === 'task' ? event.data : null }
      const recent = [...model.recent.filter(({ id }) => id !== change.id), change].slice(
        -RECENT_TASKS,
      )
      return [place({ ...model, recent }, change), []]
    }
    default:
      return [model, []]
  }
}
