import { plural, totalsOf } from '@baton/shared/internal'
import { html, nothing } from 'lit'
import { guard } from 'lit/directives/guard.js'
import { button, remoteView } from '../../controls/index.js'
import { valueOf, type TaskProps, type View, type ViewProps } from '../../core/index.js'
import { handoffSelect } from '../handoffs/chain.js'
import { statusBadge } from '../tasks/status.js'
import { taskTitle } from '../tasks/view.js'
import type { Model, Msg } from './update.js'
import { commentsView, lineComments } from './view-comments.js'
import { diffView, lineCounts, type DiffProps } from './view-diff.js'
import { mergeView } from './view-merge.js'
import { treeView } from './view-tree.js'

const page = (props: TaskProps<Model, Msg>): View => {
  const { model, task, send } = props
  const files = valueOf(model.diff.files) ?? []
  const setScope = (handoffIndex: number | null): void => send({ type: 'ChoseScope', handoffIndex })
  const layout = (label: string, split: boolean): View => {
    const choose = (): void => send({ type: 'ChoseLayout', split })
    return button(label, choose, { look: 'quiet', pressed: model.split === split })
  }
  const diff: DiffProps = {
    model: model.diff,
    split: model.split,
    send: (msg) => send({ type: 'UsedDiff', msg }),
    commentsOn: lineComments(props),
  }
  return html`<header class="task-head stack">
      <div class="page-head">${taskTitle(task, 'Changes')}</div>
      <div class="meta diff-bar toolbar">
        <span role="status">${statusBadge(task)}</span>
        ${handoffSelect(task, 'The whole task', model.diff.handoffIndex, setScope)}
        <span>${plural(files.length, 'file')} ${lineCounts(totalsOf(files))}</span>
        <span class="row tight push"
          >${layout('Unified', false)} ${layout('Side by side', true)}</span
        >
      </div>
    </header>
    <div class="changes-body columns">
      <div class="stack changes-side">
        ${guard([files], () => (files.length > 0 ? treeView(files, (at) => diff.send({ type: 'WentToFile', at })) : nothing))}
        ${commentsView(props)} ${mergeView(props)}
      </div>
      <section class="stack" aria-label="Diff">
        ${diffView(diff, 'No file has changed. Edits show here as the agents make them.')}
      </section>
    </div>`
}

export const changesView = (props: ViewProps<Model, Msg>): View =>
  remoteView(props.model.task, (task) => page({ ...props, task }))
