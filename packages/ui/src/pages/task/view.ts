import type { HandoffRecord } from '@baton/shared'
import { html, nothing } from 'lit'
import { actionFailure, remoteView } from '../../controls/feedback.js'
import { cost, folderName, tokens } from '../../controls/format.js'
import { icon } from '../../controls/icons.js'
import { sendTo, type TaskProps, type View, type ViewProps } from '../../core/view.js'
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
import { taskTitle } from '../../features/tasks/title.js'
import {
  deleteQuestion,
  descriptionView,
  taskButtons,
  taskRoutes,
} from '../../features/tasks/view.js'
import { transferButtons, transferRoutes } from '../../features/transfer/view.js'
import { phasesView } from '../../features/workflows/view-phases.js'
import { uncommittedNotice, worktreeInfo } from '../../features/worktrees/view.js'
import { attentionCard } from '../attention/view.js'
import type { Messages, Model, Msg } from './update.js'

type Props = TaskProps<Model, Msg>

const propsFor = <Name extends keyof Messages>(
  props: Props,
  name: Name,
): TaskProps<Model, Messages[Name]> => ({
  ...props,
  send: sendTo<Messages, Name>(props.send, name),
})

const headerRoutes = [taskRoutes, cancelRoutes, attachmentRoutes, repositoryRoutes, transferRoutes]

const header = (props: Props): View => {
  const { model, task, context } = props
  return html`<header class="task-head stack">
    <div class="page-head">
      ${taskTitle(task, 'Overview')}
      <div class="row push">
        ${cancelButton(propsFor(props, 'Cancel'), 'Cancel task')}
        ${taskButtons(propsFor(props, 'Tasks'))}
      </div>
    </div>
    <div class="meta">
      <span role="status">${statusBadge(task)}</span>
      ${task.unattended ? html`<span class="badge attention">${icon('alert')} Unattended</span>` : nothing}
      <span title=${task.repo}>${icon('folder')} ${folderName(task.repo)}</span>
      ${worktreeInfo(task, context)} ${transferButtons(propsFor(props, 'Transfer'))}
      ${task.handoffCount > 0 ? html`<span class="push">${tokens(task.usage)} · ${cost(task.usage, task.costIncomplete)}</span>` : nothing}
    </div>
    ${actionFailure(model, ...headerRoutes.flat())}
  </header>`
}

const notices = (props: Props): View => {
  const { model, task, context } = props
  const uncommitted = task.base?.leftOut ?? model.repo?.uncommitted
  return html`${uncommitted ? uncommittedNotice(uncommitted, task.base !== null) : nothing}
  ${trustNotice(propsFor(props, 'Repository'))} ${forkNotice(task)} ${reviewNotice(task)}
  ${queuedNotice(task, context)}`
}

const handoffExtras = (props: Props) => (record: HandoffRecord, index: number, seq: number) => {
  const { startedAt, snapshots, provider } = record
  // An agent inside an event-stream program has no snapshots, and cannot run alone.
  if (startedAt !== null && snapshots.before === null && provider === 'event-stream') return nothing
  const fork = forkView(propsFor(props, 'Fork'), record, index, seq)
  return html`${changedFiles(props.task, index, record)} ${fork}`
}

const page = (props: Props): View => {
  const attachments = propsFor(props, 'Attachments')
  const timeline = { ...propsFor(props, 'Timeline'), handoffExtras: handoffExtras(props) }
  const showHandoff = (handoffIndex: number): void =>
    timeline.send({ type: 'ClickedHandoffLink', handoffIndex })
  const onPaste = handlePaste((files) => attachments.send({ type: 'AddedFiles', files }))
  return html`${header(props)}
    <div class="task-body columns" @paste=${onPaste}>
      <div class="stack">
        ${deleteQuestion(propsFor(props, 'Tasks'))} ${attentionCard(propsFor(props, 'Attention'))}
        ${notices(props)} ${descriptionView(props.task)} ${attachmentsView(attachments)}
        ${phasesView({ ...propsFor(props, 'Phases'), showHandoff })}
        ${planView(propsFor(props, 'Planning'))} ${startView(propsFor(props, 'Start'))}
        ${timelineView(timeline)}
      </div>
      ${activityView(propsFor(props, 'Activity'), overviewComposer(propsFor(props, 'Composer')))}
    </div>`
}

export const taskView = (props: ViewProps<Model, Msg>): View =>
  html`${remoteView(props.model.task, (task) => page({ ...props, task }))}
  ${props.model.task.type === 'failed' ? html`<p><a href="/">Go to the board</a></p>` : nothing}`
