import type { Task } from '@baton/shared'
import { plural, totalsOf } from '@baton/shared/internal'
import { html, nothing } from 'lit'
import { guard } from 'lit/directives/guard.js'
import { button, checkbox, remoteView } from '../controls/index.js'
import { call, changesPath, isReply, receiveAll, valueOf } from '../core/index.js'
import type {
  Handlers,
  MsgOf,
  Receiver,
  RuntimeMsg,
  TaskProps,
  Update,
  View,
  ViewProps,
} from '../core/index.js'
import { handoffSelect } from '../features/handoffs/chain.js'
import * as Comments from '../features/review/comments.js'
import * as Diff from '../features/review/diff.js'
import * as Merge from '../features/review/merge.js'
import { treeView } from '../features/review/summary.js'
import { taskTitle } from '../features/tasks/header.js'
import { initTask, taskPage } from '../features/tasks/live-task.js'
import { statusBadge } from '../features/tasks/status.js'

/** An agent can write a file without any event, so the diff of an active task is polled. */
const POLL_MS = 2000
const LAYOUT_KEY = 'baton.diff'

export interface Model extends Comments.Model, Merge.Model {
  /** Null until the user has chosen between the task's work and what a merge would change. */
  readonly choseUnmerged: boolean | null
  readonly fetching: boolean
  /** Whether the files may have changed since the diff was last requested. */
  readonly outdated: boolean
  readonly requestedAtMs: number
  readonly split: boolean
}

export const init = (id: string, handoffIndex: number | null): Model => ({
  ...initTask(id),
  ...Comments.init,
  ...Merge.init,
  diff: Diff.init(id, handoffIndex),
  choseUnmerged: null,
  fetching: false,
  outdated: false,
  requestedAtMs: 0,
  split: false,
})

export const keepDrafts = ({ id, diff, commitMessage }: Model): Model => ({
  ...init(id, diff.handoffIndex),
  commitMessage,
})

const showing = ({ id }: Model, unmerged: boolean): Update<Partial<Model>> => {
  const diff = { ...Diff.init(id), unmerged }
  return [{ diff, fetching: true }, [Diff.load(diff)]]
}

/** After an earlier merge, the task's work and what the next merge would change can differ widely. */
const needsPreview = (task: Task): boolean => task.merged !== null && task.unmerged

const handlers = {
  ChoseUnmerged: (model, { unmerged }: { unmerged: boolean }) => {
    const [change, cmds] = showing(model, unmerged)
    return [{ ...change, choseUnmerged: unmerged }, cmds]
  },
  UsedDiff: (model, { msg }: { msg: Diff.Msg }) => {
    const [diff, cmds] = Diff.update(model.diff, msg)
    return [{ diff }, cmds]
  },
  ChoseScope: ({ id }, { handoffIndex }: { handoffIndex: number | null }) => [
    {},
    [{ type: 'Navigate', path: changesPath(id, handoffIndex) }],
  ],
  ChoseLayout: (_, { split }: { split: boolean }) => [
    { split },
    [{ type: 'WriteStorage', key: LAYOUT_KEY, text: split ? 'split' : '' }],
  ],
} satisfies Handlers<Model>

type Msg = MsgOf<typeof handlers | typeof Comments.handlers | typeof Merge.handlers>

const poll = (model: Model, nowMs: number): Update<Partial<Model>> => {
  const mayHaveChanged = model.outdated || valueOf(model.task)?.status.type === 'active'
  if (!mayHaveChanged || model.fetching || nowMs - model.requestedAtMs < POLL_MS) return [{}, []]
  return [{ fetching: true, outdated: false, requestedAtMs: nowMs }, [Diff.load(model.diff)]]
}

const receiveDiff: Receiver<Model> = (model, msg) => {
  if (msg.type === 'Connected')
    return [{ fetching: true }, [Diff.load(model.diff), { type: 'ReadStorage', key: LAYOUT_KEY }]]
  if (msg.type === 'Streamed') return [{ outdated: true }, []]
  if (msg.type === 'Ticked') return poll(model, msg.nowMs)
  if (msg.type === 'StorageRead' && msg.key === LAYOUT_KEY)
    return [{ split: msg.text === 'split' }, []]
  const isList = isReply(msg, 'diff') && msg.request.query?.path === undefined
  const [diff, cmds] = Diff.receive(model.diff, msg)
  // The files have been edited, so the task may no longer be merged.
  const wasEdited = model.diff.tree !== null && diff.tree !== model.diff.tree
  const reload =
    wasEdited && !valueOf(model.task)?.busy ? [call('getTask', { params: { id: model.id } })] : []
  return [{ diff, fetching: model.fetching && !isList }, [...cmds, ...reload]]
}

/** Shows what the next merge would take: when the task needs that view, and when its files have changed unseen. */
const keepCurrent: Receiver<Model> = (model, msg) => {
  const { diff, choseUnmerged } = model
  const task = valueOf(model.task)
  const wanted =
    choseUnmerged ?? (task !== null && diff.handoffIndex === null && needsPreview(task))
  if (wanted !== diff.unmerged) return showing(model, wanted)
  const isRefused =
    msg.type === 'Replied' && msg.result._tag === 'Left' && msg.result.left.reason === 'changed'
  return isRefused
    ? [
        { diff: { ...diff, tree: null }, fetching: true },
        [Diff.load(diff), call('getTask', { params: { id: model.id } })],
      ]
    : [{}, []]
}

const forTask = taskPage<Model>([{ handlers }, Comments, Merge], receiveDiff)

export const { update } = forTask

/** `keepCurrent` comes last, because it needs the task as the message has left it. */
export const receive = (model: Model, msg: RuntimeMsg): Update<Model> =>
  receiveAll(model, msg, [forTask.receive, keepCurrent])

const notShown = ({ id, diff }: Model): View | null =>
  diff.handoffIndex === null
    ? null
    : html`<p class="hint">
        Merge takes the work of every handoff.
        <a href=${changesPath(id)}>Show the whole task</a> first.
      </p>`

const page = (props: TaskProps<Model, Msg>): View => {
  const { model, task, send } = props
  const files = valueOf(model.diff.files) ?? []
  const setScope = (handoffIndex: number | null): void => send({ type: 'ChoseScope', handoffIndex })
  const layout = (label: string, split: boolean): View => {
    const choose = (): void => send({ type: 'ChoseLayout', split })
    return button(label, choose, { look: 'quiet', pressed: model.split === split })
  }
  const { handoffIndex, unmerged } = model.diff
  const toggleUnmerged = (): void => send({ type: 'ChoseUnmerged', unmerged: !unmerged })
  const preview = checkbox('What Merge would change', unmerged, toggleUnmerged)
  const empty = unmerged
    ? 'A merge would change nothing.'
    : 'No file has changed. Edits show here as the agents make them.'
  const diff: Diff.Props = {
    model: model.diff,
    split: model.split,
    send: (msg) => send({ type: 'UsedDiff', msg }),
    commentsOn: (path) => Comments.lineComments(props, path),
  }
  return html`<header class="task-head stack">
      <div class="page-head">${taskTitle(task, 'Changes')}</div>
      <div class="meta diff-bar toolbar">
        <span role="status">${statusBadge(task)}</span>
        ${handoffSelect(task, 'The whole task', handoffIndex, setScope)}
        ${task.base && handoffIndex === null ? preview : nothing}
        <span>${plural(files.length, 'file')} ${Diff.lineCounts(totalsOf(files))}</span>
        <span class="row tight push"
          >${layout('Unified', false)} ${layout('Side by side', true)}</span
        >
      </div>
    </header>
    <div class="changes-body columns">
      <div class="stack changes-side">
        ${guard([files], () => (files.length > 0 ? treeView(files, (at) => diff.send({ type: 'WentToFile', at })) : nothing))}
        ${Comments.view(props)} ${Merge.view(props, notShown(model))}
      </div>
      <section class="stack" aria-label="Diff">${Diff.view(diff, empty)}</section>
    </div>`
}

export const view = (props: ViewProps<Model, Msg>): View =>
  remoteView(props.model.task, (task) => page({ ...props, task }))
