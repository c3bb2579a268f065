import type { HandoffRecord } from '@baton/shared'
import { html, nothing } from 'lit'
import { actionFailure, cost, folderName, icon, remoteView, tokens } from '../../controls/index.js'
import type { TaskProps, View, ViewProps } from '../../core/index.js'
import * as Attachments from '../../features/attachments/attachments.js'
import { composerView } from '../../features/chat/view-composer.js'
import { forkNotice, forkView } from '../../features/forks/view-fork-form.js'
import { activityView } from '../../features/handoffs/view-activity.js'
import { readingsView } from '../../features/handoffs/view-readings.js'
import { timelineView } from '../../features/handoffs/view-timeline.js'
import { accessSelect } from '../../features/permissions/view-access.js'
import * as Planning from '../../features/planning/plan.js'
import * as Repository from '../../features/repositories/repository.js'
import { changedFiles, reviewNotice } from '../../features/review/summary.js'
import { isRewound } from '../../features/rewind/rewind.js'
import { rewindButton, rewindNotice } from '../../features/rewind/view.js'
import * as Cancel from '../../features/runs/cancel.js'
import { queuedNotice, startView } from '../../features/runs/view-start.js'
import * as Header from '../../features/tasks/header.js'
import { statusBadge } from '../../features/tasks/status.js'
import { attachCommand } from '../../features/terminal/view-attach.js'
import * as Transfer from '../../features/transfer/export.js'
import { phasesView } from '../../features/workflows/view-phases.js'
import { behindNotice, uncommittedNotice, worktreeInfo } from '../../features/worktrees/view.js'
import { attentionView } from '../view-attention.js'
import type { Model, Msg } from './update.js'

type Props = TaskProps<Model, Msg>

const header = (props: Props): View => {
  const { model, task, context } = props
  return html`<header class="task-head stack">
    <div class="page-head">
      ${Header.taskTitle(task, 'Overview')}
      <div class="row push">${Cancel.view(props)} ${Header.deleteButton(props)}</div>
    </div>
    <div class="meta">
      <span role="status">${statusBadge(task)}</span>
      ${accessSelect(props)}
      <span title=${task.repo}
        >${icon('folder')} ${folderName(task.repo)}${task.folder && `/${task.folder}`}</span
      >
      ${worktreeInfo(task, context)} ${attachCommand(task, context)} ${Transfer.view(props)}
      ${task.handoffCount > 0 ? html`<span class="push">${tokens(task.usage)} · ${cost(task.usage, task.costIncomplete)}</span>` : nothing}
    </div>
    ${actionFailure(model, 'cancelTask', 'deleteTask', 'exportTask', 'report')}
    ${actionFailure(model, 'deleteAttachment', 'trustRepo', 'setAccess', 'addRule')}
  </header>`
}

const notices = (props: Props): View => {
  const { model, task, context } = props
  const uncommitted = task.base?.leftOut ?? model.repo?.uncommitted
  return html`${uncommitted ? uncommittedNotice(uncommitted, task.base !== null) : nothing}
  ${behindNotice(task)} ${Repository.trustNotice(props)} ${forkNotice(task)} ${reviewNotice(task)}
  ${queuedNotice(task, context)} ${isRewound(task) ? nothing : rewindNotice(props)}`
}

const handoffExtras = (props: Props) => (record: HandoffRecord, index: number, seq: number) => {
  const { startedAt, snapshots, provider } = record
  // An agent inside an event-stream program has no snapshots, and cannot run alone.
  if (startedAt !== null && snapshots.before === null && provider === 'event-stream') return nothing
  return html`${changedFiles(props.task, index, record)}
    <div class="row handoff-actions">
      ${forkView(props, record, index, seq)} ${rewindButton(props, index)}
    </div>`
}

const page = (props: Props): View => {
  const { model, task, context } = props
  const standing = html`${readingsView(model.activity.readings, task, context.nowMs)}
  ${isRewound(task) ? rewindNotice(props) : nothing}`
  const showHandoff = (handoffIndex: number): void =>
    props.send({ type: 'ClickedHandoffLink', handoffIndex })
  const onPaste = Attachments.handlePaste((files) => props.send({ type: 'AddedFiles', files }))
  return html`${header(props)}
    <div class="task-body columns" @paste=${onPaste}>
      <div class="stack">
        ${Header.deleteQuestion(props)} ${attentionView(props)} ${notices(props)}
        ${Header.descriptionView(task)} ${Attachments.view(props)}
        ${phasesView({ ...props, showHandoff })} ${Planning.view(props)} ${startView(props)}
        ${timelineView({ ...props, handoffExtras: handoffExtras(props) })}
      </div>
      ${activityView(props, composerView(props, 'Overview', standing))}
    </div>`
}

export const view = (props: ViewProps<Model, Msg>): View =>
  html`${remoteView(props.model.task, (task) => page({ ...props, task }))}
  ${props.model.task.type === 'failed' ? html`<p><a href="/">Go to the board</a></p>` : nothing}`
