import { plural, totalsOf } from '@baton/shared/internal'
import { html, nothing } from 'lit'
import { guard } from 'lit/directives/guard.js'
import { remoteView } from '../../controls/feedback.js'
import { select } from '../../controls/fields.js'
import { valueOf } from '../../core/remote.js'
import type { TaskProps, View, ViewProps } from '../../core/view.js'
import { handoffChoices } from '../handoffs/chain.js'
import { statusBadge } from '../tasks/status.js'
import { taskTitle } from '../tasks/title.js'
import type * as Comments from './update-comments.js'
import type { Model, Msg } from './update.js'
import { commentsView, lineComments } from './view-comments.js'
import { diffView, lineCounts, type DiffProps } from './view-diff.js'
import { mergeView } from './view-merge.js'
import { treeView } from './view-tree.js'

const page = (props: TaskProps<Model, Msg>): View => {
  const { model, task, send } = props
  const files = valueOf(model.diff.files) ?? []
  const scope = {
    label: 'Show',
    value: String(model.diff.handoffIndex ?? ''),
    onInput: (text: string) =>
      send({ type: 'ChoseScope', handoffIndex: text === '' ? null : Number(text) }),
  }
  const layout = (label: string, split: boolean): View =>
    html`<button
      class="quiet"
      aria-pressed=${model.split === split}
      @click=${() => send({ type: 'ChoseLayout', split })}
    >
      ${label}
    </button>`
  const comments = { ...props, send: (msg: Comments.Msg) => send({ type: 'Comments', msg }) }
  const diff: DiffProps = {
    model: model.diff,
    split: model.split,
    send: (msg) => send({ type: 'Diff', msg }),
    commentsOn: lineComments(comments),
  }
  return html`<header class="task-head stack">
      <div class="page-head">${taskTitle(task, 'Changes')}</div>
      <div class="meta diff-bar toolbar">
        <span role="status">${statusBadge(task)}</span>
        ${select(scope, [{ value: '', text: 'The whole task' }, ...handoffChoices(task)])}
        <span>${plural(files.length, 'file')} ${lineCounts(totalsOf(files))}</span>
        <span class="row tight push"
          >${layout('Unified', false)} ${layout('Side by side', true)}</span
        >
      </div>
    </header>
    <div class="changes-body columns">
      <div class="stack changes-side">
        ${guard([files], () => (files.length > 0 ? treeView(files, (at) => diff.send({ type: 'WentToFile', at })) : nothing))}
        ${commentsView(comments)}
        ${mergeView({ ...props, send: (msg) => send({ type: 'Merge', msg }) })}
      </div>
      <section class="stack" aria-label="Diff">
        ${diffView(diff, 'No file has changed. Edits show here as the agents make them.')}
      </section>
    </div>`
}

export const changesView = (props: ViewProps<Model, Msg>): View =>
  remoteView(props.model.task, (task) => page({ ...props, task }))
