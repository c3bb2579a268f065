import type { HandoffRecord } from '@baton/shared'
import { html, nothing } from 'lit'
import { actionFailure, cost, folderName, icon, remoteView, tokens } from '../../controls/index.js'
import type { TaskProps, View, ViewProps } from '../../core/index.js'
import { attachmentRoutes, attachmentsView, handlePaste } from '../../features/attachments/view.js'
import { overviewComposer } from '../../features/chat/view-composer.js'
import { forkNotice, forkView } from '../../features/forks/view-form.js'
import { activityView } from '../../features/handoffs/view-activity.js'
import { timelineView } from '../../features/handoffs/view-timeline.js'
import { planView } from '../../features/planning/view.js'
import { repositoryRoutes, trustNotice } from '../../features/repositories/view.js'
import { changedFiles, reviewNotice } from '../../features/review/view-summary.js'
import { cancelButton, cancelRoutes } from '../../features/runs/view-cancel.js'
import { queuedNotice, startView } from '../../features/runs/view-start.js'
import { statusBadge } from '../../features/tasks/status.js'
import {
  deleteQuestion,
  descriptionView,
  taskButtons,
  taskRoutes,
  taskTitle,
} from '../../features/tasks/view.js'
import { transferButtons, transferRoutes } from '../../features/transfer/view.js'
import { phasesView } from '../../features/workflows/view-phases.js'
import { uncommittedNotice, worktreeInfo } from '../../features/worktrees/view.js'
import { attentionCard } from '../attention/view.js'
import type { Model, Msg } from './update.js'

type Props = TaskProps<Model, Msg>

const headerRoutes = [taskRoutes, cancelRoutes, attachmentRoutes, repositoryRoutes, transferRoutes]

const header = (props: Props): View => {
  const { model, task, context } = props
  return html`<header class="task-head stack">
    <div class="page-head">
      ${taskTitle(task, 'Overview')}
      <div class="row push">${cancelButton(props, 'Cancel task')} ${taskButtons(props)}</div>
    </div>
    <div class="meta">
      <span role="status">${statusBadge(task)}</span>
      ${task.unattended ? html`<span class="badge attention">${icon('alert')} Unattended</span>` : nothing}
      <span title=${task.repo}>${icon('folder')} ${folderName(task.repo)}</span>
      ${worktreeInfo(task, context)} ${transferButtons(props)}
      ${task.handoffCount > 0 ? html`<span class="push">${tokens(task.usage)} · ${cost(task.usage, task.costIncomplete)}</span>` : nothing}
    </div>
    ${actionFailure(model, ...headerRoutes.flat())}
  </header>`
}

const notices = (props: Props): View => {
  const { model, task, context } = props
  const uncommitted = task.base?.leftOut ?? model.repo?.uncommitted
  return html`${uncommitted ? uncommittedNotice(uncommitted, task.base !== null) : nothing}
  ${trustNotice(props)} ${forkNotice(task)} ${reviewNotice(task)} ${queuedNotice(task, context)}`
}

const handoffExtras = (props: Props) => (record: HandoffRecord, index: number, seq: number) => {
  const { startedAt, snapshots, provider } = record
  // An agent inside an event-stream program has no snapshots, and cannot run alone.
  if (startedAt !== null && snapshots.before === null && provider === 'event-stream') return nothing
  const fork = forkView(props, record, index, seq)
  return html`${changedFiles(props.task, index, record)} ${fork}`
}

const page = (props: Props): View => {
  const showHandoff = (handoffIndex: number): void =>
    props.send({ type: 'ClickedHandoffLink', handoffIndex })
  const onPaste = handlePaste((files) => props.send({ type: 'AddedFiles', files }))
  return html`${header(props)}
    <div class="task-body columns" @paste=${onPaste}>
      <div class="stack">
        ${deleteQuestion(props)} ${attentionCard(props)} ${notices(props)}
        ${descriptionView(props.task)} ${attachmentsView(props)}
        ${phasesView({ ...props, showHandoff })} ${planView(props)} ${startView(props)}
        ${timelineView({ ...props, handoffExtras: handoffExtras(props) })}
      </div>
      ${activityView(props, overviewComposer(props))}
    </div>`
}

export const taskView = (props: ViewProps<Model, Msg>): View =>
  html`${remoteView(props.model.task, (task) => page({ ...props, task }))}
  ${props.model.task.type === 'failed' ? html`<p><a href="/">Go to the board</a></p>` : nothing}`
