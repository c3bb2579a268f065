import type { KnownStreamEvent, Page, TaskSummary } from '@baton/shared'
import { clip, isReplayRun, laneOf, type Lane } from '@baton/shared/internal'
import { mapWithIndex } from 'fp-ts/lib/ReadonlyRecord.js'
import { html, nothing } from 'lit'
import { live } from 'lit/directives/live.js'
import {
  actionButton,
  actionFailure,
  ago,
  button,
  cost,
  filePicker,
  folderName,
  handleInput,
  lineCounts,
  remoteView,
  repeatBy,
} from '../controls/index.js'
import {
  call,
  finishAction,
  fromResult,
  isReply,
  loading,
  mainPathOf,
  mapRemote,
  receiveAll,
  startAction,
  updateWith,
  valueOf,
} from '../core/index.js'
import type {
  Cmd,
  Content,
  Context,
  Handlers,
  HasAction,
  MsgOf,
  Remote,
  Reply,
  RuntimeMsg,
  Update,
  View,
  ViewProps,
} from '../core/index.js'
import { programsNote } from '../features/agents/programs-note.js'
import { createChat, openCreatedChat } from '../features/chat/conversation.js'
import { statusBadge, warningOf } from '../features/tasks/status.js'
import { workBadges } from '../features/landing/badges.js'

const PAGE_ITEMS = 30
const RECENT_TASKS = 100
const CARD_CHARS = 140

const lanes: readonly Lane[] = ['attention', 'working', 'ready', 'finished']

/** A task as the stream last reported it. Null means that it was deleted. */
interface Change {
  readonly id: string
  readonly task: TaskSummary | null
}

type Column = Remote<Page<TaskSummary>>

export interface Model extends HasAction {
  readonly search: string
  readonly columns: Readonly<Record<Lane, Column>>
  /** These are applied again after each reply, so that a slow reply cannot undo them. */
  readonly recent: readonly Change[]
}

export const init: Model = {
  action: null,
  search: '',
  columns: { attention: loading, working: loading, ready: loading, finished: loading },
  recent: [],
}

const load = (q: string, lane: Lane, cursor?: string): Cmd =>
  call('listTasks', { query: { lane, q, cursor, limit: PAGE_ITEMS } })

const loadAll = (q: string): readonly Cmd[] => lanes.map((lane) => load(q, lane))

const matches = (search: string, { title, description }: TaskSummary): boolean => {
  const words = search.toLowerCase().split(/\s+/)
  return words.every((word) => `${title} ${description}`.toLowerCase().includes(word))
}

/** A card keeps its place while it stays in its column, and enters another at the top. */
const applyChange = (model: Model, { id, task }: Change): Model => {
  const onBoard = lanes.flatMap((lane) => valueOf(model.columns[lane])?.items ?? [])
  const shown = onBoard.find((it) => it.id === id)
  const latest = task && shown && shown.seq > task.seq ? shown : task
  const wanted =
    latest && !isReplayRun(latest) && (shown || matches(model.search, latest)) ? [latest] : []
  const withChange = (lane: Lane, column: Column): Column =>
    mapRemote(column, ({ items, next }) => {
      const added = wanted.filter((it) => laneOf(it.status) === lane)
      const stays = items.some((it) => it.id === id)
      return {
        next,
        items: stays ? items.flatMap((it) => (it.id === id ? added : it)) : [...added, ...items],
      }
    })
  return { ...model, columns: mapWithIndex(withChange)(model.columns) }
}

const onPage = (model: Model, { request: { query }, result }: Reply<'listTasks'>): Model => {
  if (!query?.lane || query.q !== model.search) return model
  const earlier = query.cursor ? (valueOf(model.columns[query.lane])?.items ?? []) : []
  const column = mapRemote(fromResult(result), ({ items, next }) => ({
    next,
    items: [...earlier, ...items.filter(({ id }) => !earlier.some((it) => it.id === id))],
  }))
  const columns = { ...model.columns, [query.lane]: column }
  return model.recent.reduce(applyChange, { ...model, columns })
}

const handlers = {
  TypedSearch: (_, { text }: { text: string }) => [{ search: text, recent: [] }, loadAll(text)],
  ClickedMore: (model, { lane }: { lane: Lane }) => {
    const next = valueOf(model.columns[lane])?.next
    return [model, next ? [load(model.search, lane, next)] : []]
  },
  ChoseExport: (model, { file }: { file: Blob }) => [model, [{ type: 'Import', file }]],
  ClickedNewChat: (model) => startAction(model, createChat()),
} satisfies Handlers<Model>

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

type Props = ViewProps<Model, MsgOf<typeof handlers>>

const wording: Readonly<Record<Lane, readonly [title: string, empty: Content]>> = {
  attention: ['Needs you', 'Nothing needs you. Questions and permissions show here.'],
  working: ['Working', 'No agent is working. Open a ready task to start it.'],
  ready: ['Ready', html`No task is ready. <a href="/new">Describe one.</a>`],
  finished: ['Finished', 'Completed, failed and cancelled tasks stay here.'],
}

/** What the task asks, why it stopped, what its agent last said, or who is working. */
const statusDetail = (task: TaskSummary): string => {
  const { status, openHandoffs, workflow, lastSaid } = task
  if (status.type === 'awaiting_input') return status.questions[0] ?? ''
  if (status.type === 'failed') return status.message
  if (status.type === 'waiting')
    return (status.reason === 'no_report' && lastSaid) || (status.detail ?? '')
  const working = [
    ...(workflow?.activeNodes ?? []),
    ...openHandoffs.map(({ agentName }) => agentName),
  ]
  return warningOf(task) ?? [working.join(' → '), lastSaid].filter(Boolean).join(' · ')
}

const card = (task: TaskSummary, { nowMs }: Context): View =>
  html`<li>
    <a id="card-${task.id}" class="task-card card stack" href=${mainPathOf(task)}>
      <span class="task-title">${task.title}</span>
      ${statusDetail(task) ? html`<span class="muted">${clip(statusDetail(task), CARD_CHARS)}</span>` : nothing}
      <span class="meta">
        ${statusBadge(task)} ${workBadges(task)}
        ${task.forkedFrom ? html`<span class="badge">Fork</span>` : nothing}<span
          >${folderName(task.repo)}</span
        >
        ${task.diffSize?.count ? lineCounts(task.diffSize) : nothing}
        ${task.usage.costUsd === null ? nothing : html`<span>${cost(task.usage, task.costIncomplete)}</span>`}
        <span class="push">${ago(task.updatedAt, nowMs)}</span>
      </span>
    </a>
  </li>`

const column = ({ model, context, send }: Props, lane: Lane): View => {
  const [title, empty] = wording[lane]
  const page = valueOf(model.columns[lane])
  return html`<section class="column stack" aria-label=${title}>
    <h2>${title} <span class="muted">${page?.items.length}${page?.next ? '+' : ''}</span></h2>
    ${remoteView(model.columns[lane], ({ items, next }) =>
      items.length === 0 && !next
        ? html`<p class="empty">${model.search.trim() ? 'No task here matches.' : empty}</p>`
        : html`<ul class="stack">
              ${repeatBy('id', items, (task) => card(task, context))}
            </ul>
            ${next ? button('Show more', () => send({ type: 'ClickedMore', lane })) : nothing}`,
    )}
  </section>`
}

export const view = ({ model, context, send }: Props): View =>
  html`<div class="page-head">
      <h1>Board</h1>
      <input
        type="search"
        class="push"
        aria-label="Search tasks"
        placeholder="Search tasks"
        .value=${live(model.search)}
        @input=${handleInput((text) => send({ type: 'TypedSearch', text }))}
      />
      <a href="/sessions">Terminal conversations</a>
      <a href="/deleted">Deleted tasks</a>
      ${filePicker((files) => files.forEach((file) => send({ type: 'ChoseExport', file })), 'Import')}
      ${actionButton({ model, send }, { label: 'New chat', route: 'createTask', msg: { type: 'ClickedNewChat' } })}
    </div>
    ${actionFailure(model)} ${programsNote(context)}
    <div class="board">${lanes.map((lane) => column({ model, context, send }, lane))}</div>`
