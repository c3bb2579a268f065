import { plural, totalsOf } from '@baton/shared/internal'
import { html, nothing } from 'lit'
import { guard } from 'lit/directives/guard.js'
import { button, remoteView } from '../controls/index.js'
import type { Handlers, MsgOf, Receiver } from '../core/feature.js'
import { changesPath, isReply, valueOf } from '../core/index.js'
import type { TaskProps, Update, View, ViewProps } from '../core/index.js'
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
  readonly diff: Diff.Model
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
  fetching: false,
  outdated: false,
  requestedAtMs: 0,
  split: false,
})

export const keepDrafts = ({ id, diff, commitMessage }: Model): Model => ({
  ...init(id, diff.handoffIndex),
  commitMessage,
})

const handlers = {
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
  return [{ diff, fetching: model.fetching && !isList }, cmds]
}

export const { update, receive } = taskPage<Model>([{ handlers }, Comments, Merge], receiveDiff)

const page = (props: TaskProps<Model, Msg>): View => {
  const { model, task, send } = props
  const files = valueOf(model.diff.files) ?? []
  const setScope = (handoffIndex: number | null): void => send({ type: 'ChoseScope', handoffIndex })
  const layout = (label: string, split: boolean): View => {
    const choose = (): void => send({ type: 'ChoseLayout', split })
    return button(label, choose, { look: 'quiet', pressed: model.split === split })
  }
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
        ${handoffSelect(task, 'The whole task', model.diff.handoffIndex, setScope)}
        <span>${plural(files.length, 'file')} ${Diff.lineCounts(totalsOf(files))}</span>
        <span class="row tight push"
          >${layout('Unified', false)} ${layout('Side by side', true)}</span
        >
      </div>
    </header>
    <div class="changes-body columns">
      <div class="stack changes-side">
        ${guard([files], () => (files.length > 0 ? treeView(files, (at) => diff.send({ type: 'WentToFile', at })) : nothing))}
        ${Comments.view(props)} ${Merge.view(props)}
      </div>
      <section class="stack" aria-label="Diff">
        ${Diff.view(diff, 'No file has changed. Edits show here as the agents make them.')}
      </section>
    </div>`
}

export const view = (props: ViewProps<Model, Msg>): View =>
  remoteView(props.model.task, (task) => page({ ...props, task }))
