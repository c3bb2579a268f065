// A task's Overview tab.
import type { HandoffRecord } from '@baton/shared'
import { html, nothing } from 'lit'
import { actionFailure, cost, folderName, icon, remoteView, tokens } from '../controls/index.js'
import { isReply, successOf } from '../core/index.js'
import type { MsgOf, Receiver, TaskProps, View, ViewProps } from '../core/index.js'
import { loadAgents, noAgents, receiveAgents } from '../features/agents/choices.js'
import * as Attachments from '../features/attachments/attachments.js'
import * as Composer from '../features/chat/composer.js'
import * as Fork from '../features/forks/fork-form.js'
import * as Activity from '../features/handoffs/activity.js'
import * as Timeline from '../features/handoffs/timeline.js'
import * as Planning from '../features/planning/plan.js'
import * as Repository from '../features/repositories/repository.js'
import { changedFiles, reviewNotice } from '../features/review/summary.js'
import * as Cancel from '../features/runs/cancel.js'
import * as Start from '../features/runs/start.js'
import * as Header from '../features/tasks/header.js'
import { initTask, taskPage, type ModelOf } from '../features/tasks/live-task.js'
import { statusBadge } from '../features/tasks/status.js'
import * as Transfer from '../features/transfer/export.js'
import { loadWorkflows } from '../features/workflows/update-catalog.js'
import * as Phases from '../features/workflows/update-phases.js'
import { phasesView } from '../features/workflows/view-phases.js'
import { behindNotice, uncommittedNotice, worktreeInfo } from '../features/worktrees/view.js'
import * as Attention from './attention.js'

const features = [
  Activity,
  Attachments,
  Attention,
  Cancel,
  Composer,
  Fork,
  Header,
  Phases,
  Planning,
  Repository,
  Start,
  Timeline,
  Transfer,
]

type Tables = (typeof features)[number]['handlers']
export type Model = ModelOf<Tables>
type Msg = MsgOf<Tables>

export const init = (id: string): Model => ({
  ...initTask(id),
  ...noAgents,
  ...Attachments.init,
  ...Attention.init,
  ...Composer.init,
  ...Fork.init,
  ...Header.init,
  ...Phases.init,
  ...Planning.init,
  ...Repository.init,
  ...Start.init,
  ...Timeline.init,
  activity: Activity.emptyActivity(),
})

/** Nothing is kept while a request is pending, or the text that it sent would come back. */
export const keepDrafts = (model: Model): Model => {
  const { id, action, messageDraft, prompt, planDraft, forkDraft } = model
  if (action?.type === 'pending') return init(id)
  const drafts = { messageDraft, prompt, planDraft, forkDraft }
  const attention = { ...Attention.init.attention, answers: model.attention.answers }
  const expandedEvents = new Set(forkDraft ? [forkDraft.seq] : [])
  return { ...init(id), ...drafts, attention, expandedEvents, optionsOpen: prompt !== '' }
}

/** Loads what depends on the repository: after each connection, and once it has been trusted. */
const loadRepository: Receiver<Model> = (model, msg) => {
  const task = model.stale ? successOf(msg, 'getTask') : null
  const repo = isReply(msg, 'trustRepo') ? msg.request.body.path : task?.repo
  return [{}, repo ? [loadAgents(repo), loadWorkflows(repo), Repository.inspectRepo(repo)] : []]
}

export const { update, receive } = taskPage<Model>(features, receiveAgents, loadRepository)

type Props = TaskProps<Model, Msg>

const header = (props: Props): View => {
  const { model, task, context } = props
  return html`<header class="task-head stack">
    <div class="page-head">
      ${Header.taskTitle(task, 'Overview')}
      <div class="row push">${Cancel.view(props, 'Cancel task')} ${Header.deleteButton(props)}</div>
    </div>
    <div class="meta">
      <span role="status">${statusBadge(task)}</span>
      ${task.unattended ? html`<span class="badge attention">${icon('alert')} Unattended</span>` : nothing}
      <span title=${task.repo}
        >${icon('folder')} ${folderName(task.repo)}${task.folder && `/${task.folder}`}</span
      >
      ${worktreeInfo(task, context)} ${Transfer.view(props)}
      ${task.handoffCount > 0 ? html`<span class="push">${tokens(task.usage)} · ${cost(task.usage, task.costIncomplete)}</span>` : nothing}
    </div>
    ${actionFailure(model, 'cancelTask', 'deleteTask', 'exportTask', 'report')}
    ${actionFailure(model, 'deleteAttachment', 'trustRepo')}
  </header>`
}

const notices = (props: Props): View => {
  const { model, task, context } = props
  const uncommitted = task.base?.leftOut ?? model.repo?.uncommitted
  return html`${uncommitted ? uncommittedNotice(uncommitted, task.base !== null) : nothing}
  ${behindNotice(task)} ${Repository.trustNotice(props)} ${Fork.notice(task)} ${reviewNotice(task)}
  ${Start.queuedNotice(task, context)}`
}

const handoffExtras = (props: Props) => (record: HandoffRecord, index: number, seq: number) => {
  const { startedAt, snapshots, provider } = record
  // An agent inside an event-stream program has no snapshots, and cannot run alone.
  if (startedAt !== null && snapshots.before === null && provider === 'event-stream') return nothing
  return html`${changedFiles(props.task, index, record)} ${Fork.view(props, record, index, seq)}`
}

const page = (props: Props): View => {
  const showHandoff = (handoffIndex: number): void =>
    props.send({ type: 'ClickedHandoffLink', handoffIndex })
  const onPaste = Attachments.handlePaste((files) => props.send({ type: 'AddedFiles', files }))
  return html`${header(props)}
    <div class="task-body columns" @paste=${onPaste}>
      <div class="stack">
        ${Header.deleteQuestion(props)} ${Attention.view(props)} ${notices(props)}
        ${Header.descriptionView(props.task)} ${Attachments.view(props)}
        ${phasesView({ ...props, showHandoff })} ${Planning.view(props)} ${Start.view(props)}
        ${Timeline.view({ ...props, handoffExtras: handoffExtras(props) })}
      </div>
      ${Activity.view(props, Composer.overviewView(props))}
    </div>`
}

export const view = (props: ViewProps<Model, Msg>): View =>
  html`${remoteView(props.model.task, (task) => page({ ...props, task }))}
  ${props.model.task.type === 'failed' ? html`<p><a href="/">Go to the board</a></p>` : nothing}`
