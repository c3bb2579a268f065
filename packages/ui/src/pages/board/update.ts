import type { KnownStreamEvent, Page, TaskSummary } from '@baton/shared'
import { laneOf, type Lane } from '@baton/shared/internal'
import { call, isReply, receiveAll, updateWith } from '../../core/index.js'
import type { Cmd, Handlers, MsgOf, ReplyTo, RuntimeMsg, Update } from '../../core/index.js'
import { fromResult, loading, mapRemote, valueOf, type Remote } from '../../core/remote.js'
import { finishAction, startAction, type HasAction } from '../../core/action.js'
import { createChat, openCreatedChat } from '../../features/chat/new-chat.js'

const PAGE_ITEMS = 30
const RECENT_TASKS = 100

export const lanes: readonly Lane[] = ['attention', 'working', 'ready', 'finished']

/** A task as the stream last reported it. Null means that it was deleted. */
interface Change {
  readonly id: string
  readonly task: TaskSummary | null
}

export interface Model extends HasAction {
  readonly search: string
  readonly columns: Readonly<Record<Lane, Remote<Page<TaskSummary>>>>
  /** These are applied again after each reply, so that a slow reply cannot undo them. */
  readonly recent: readonly Change[]
}

export const init: Model = {
  action: null,
  search: '',
  columns: { attention: loading, working: loading, ready: loading, finished: loading },
  recent: [],
}

export const keepDrafts = ({ search }: Model): Model => ({ ...init, search })

const load = (q: string, lane: Lane, cursor?: string): Cmd =>
  call('listTasks', { query: { lane, q, cursor, limit: PAGE_ITEMS } })

const loadAll = (q: string): readonly Cmd[] => lanes.map((lane) => load(q, lane))

const matches = (search: string, task: TaskSummary): boolean =>
  search
    .toLowerCase()
    .split(/\s+/)
    .every((word) => task.description.toLowerCase().includes(word))

/** Puts a changed task at the top of its column, or takes a deleted one off the board. */
const applyChange = (model: Model, { id, task }: Change): Model => {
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
  return model.recent.reduce(applyChange, {
    ...model,
    columns: { ...model.columns, [query.lane]: column },
  })
}

export const handlers = {
  TypedSearch: (_, { text }: { text: string }) => [{ search: text, recent: [] }, loadAll(text)],
  ClickedMore: (model, { lane }: { lane: Lane }) => {
    const next = valueOf(model.columns[lane])?.next
    return [model, next ? [load(model.search, lane, next)] : []]
  },
  ChoseExport: (model, { file }: { file: Blob }) => [model, [{ type: 'Import', file }]],
  ClickedNewChat: (model) => startAction(model, createChat()),
} satisfies Handlers<Model>

export type Msg = MsgOf<typeof handlers>

export const update = updateWith<Model>(handlers)

const onEvent = (model: Model, event: KnownStreamEvent): Model => {
  if (event.kind !== 'task' && event.kind !== 'deleted') return model
  const change = { id: event.taskId, task: event.kind === 'task' ? event.data : null }
  const others = model.recent.filter(({ id }) => id !== change.id)
  return applyChange({ ...model, recent: [...others, change].slice(-RECENT_TASKS) }, change)
}

export const receive = (model: Model, msg: RuntimeMsg): Update<Model> => {
  if (msg.type === 'Connected') return [{ ...model, recent: [] }, loadAll(model.search)]
  if (msg.type === 'Streamed') return [onEvent(model, msg.event), []]
  if (isReply(msg, 'listTasks')) return [onPage(model, msg), []]
  return receiveAll(model, msg, [openCreatedChat, finishAction])
}
