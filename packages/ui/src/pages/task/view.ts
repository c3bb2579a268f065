import { allows, plural } from '@baton/shared/internal'
import { html, nothing, type TemplateResult } from 'lit'
import { failureOf } from '../../app/action.js'
import type { Send } from '../../app/messages.js'
import type { Context } from '../../app/model.js'
import { valueOf } from '../../app/remote.js'
import { needsView } from '../../parts/needs/view.js'
import { actionButton } from '../../views/action-button.js'
import { leftOutNotice } from '../../views/checkout.js'
import { copyButton, failure, remoteView, type View } from '../../views/controls.js'
import { fileChip, filePicker, pasted } from '../../views/files.js'
import { cost, folderName, tokens } from '../../views/format.js'
import { icon } from '../../views/icons.js'
import { isQueued, statusBadge } from '../../views/status.js'
import type { Msg } from './messages.js'
import type { Model } from './model.js'
import type { Scene } from './scene.js'
import { activityView } from './view-activity.js'
import { planView } from './view-plan.js'
import { startView } from './view-start.js'
import { timelineView } from './view-timeline.js'
import { taskTitle, titleText } from '../../views/task-tabs.js'
import { phasesView } from './view-phases.js'
import { changesPath, comparePath, taskPath } from '../../app/route.js'

/** It stands away from the button that opens it, so that a double click confirms nothing. */
const deleteQuestion = ({ model, task, send }: Scene): View => {
  if (!model.confirmingDelete || !allows(task, 'delete')) return nothing
  const onClick = (): void => send({ type: 'ConfirmedDelete' })
  return html`<div class="card bad stack" role="group" aria-label="Delete this task?">
    <p>
      Delete this task's record and its worktree? The files stay in git, except those that git
      ignores.
    </p>
    <div class="row">
      ${actionButton(model, { label: 'Delete the task', route: 'deleteTask', look: 'danger', onClick })}
      <button @click=${() => send({ type: 'ToggledDelete' })}>Keep it</button>
    </div>
  </div>`
}

const header = (scene: Scene): TemplateResult => {
  const { model, task, context, send } = scene
  const { worktree } = task
  const onClick = (): void => send({ type: 'ClickedCancel' })
  return html`<header class="task-head">
    <div class="page-head">
      ${taskTitle(task, 'Overview')}
      <div class="row push">
        ${allows(task, 'cancel') ? actionButton(model, { label: 'Cancel task', route: 'cancelTask', onClick }) : nothing}
        ${allows(task, 'delete') ? html`<button @click=${() => send({ type: 'ToggledDelete' })}>Delete…</button>` : nothing}
      </div>
    </div>
    <div class="meta">
      <span role="status">${statusBadge(task)}</span>
      ${task.unattended ? html`<span class="badge attention">${icon('alert')} Unattended</span>` : nothing}
      <span title=${task.repo}>${icon('folder')} ${folderName(task.repo)}</span>
      ${task.branch ? html`<span>${icon('branch')} <code>${task.branch}</code></span>` : nothing}
      ${
        worktree
          ? html`<span class="row tight" title=${worktree}
              >Worktree path
              ${copyButton('the worktree path', context.copied === 'worktree', () => send({ type: 'ClickedCopy', key: 'worktree', text: worktree }))}</span
            >`
          : nothing
      }
      <span class="row tight">
        ${actionButton(model, { label: 'Export', route: 'exportTask', look: 'quiet', onClick: () => send({ type: 'ClickedExport' }) })}
        ${actionButton(model, { label: 'Report', route: 'report', look: 'quiet', onClick: () => send({ type: 'ClickedReport' }) })}
      </span>
      ${task.handoffCount > 0 ? html`<span class="push">${tokens(task.usage)} · ${cost(task.usage, task.costIncomplete)}</span>` : nothing}
    </div>
    ${failure(failureOf(model, 'cancelTask', 'deleteTask', 'deleteAttachment', 'trustRepo', 'exportTask', 'report'))}
  </header>`
}

const description = ({ model, task, send }: Scene): TemplateResult => {
  const isInTitle = task.description.trim() === titleText(task)
  const chips = task.attachments.map(({ filename, size }) => {
    const name = html`<button class="link" @click=${() => send({ type: 'ClickedFile', filename })}>
      ${filename}
    </button>`
    return fileChip(name, filename, size, () => send({ type: 'RemovedFile', filename }))
  })
  return html`${isInTitle ? nothing : html`<section class="card" aria-label="Description"><p class="plain tall" tabindex="0">${task.description}</p></section>`}
    <div class="row">
      ${filePicker((files) => send({ type: 'AddedFiles', files }), model.uploading)} ${chips}
    </div>`
}

const trustNotice = ({ model, send }: Scene): View =>
  model.repo?.hasSettings && !model.repo.trusted
    ? html`<div class="note">
        <span class="grow"
          >You have not trusted this repository, so Baton skips its agents that run commands, its
          tool approvals and its settings for agent programs.</span
        >
        ${actionButton(model, { label: 'Trust it', route: 'trustRepo', onClick: () => send({ type: 'ClickedTrust' }) })}
      </div>`
    : nothing

const notices = (scene: Scene): TemplateResult => {
  const { model, task, context } = scene
  const uncommitted = task.base?.leftOut ?? model.repo?.uncommitted
  const places = valueOf(context.server)?.maxAgents
  return html`${uncommitted ? leftOutNotice(uncommitted, task.base !== null) : nothing}
  ${trustNotice(scene)}
  ${
    task.forkedFrom
      ? html`<p class="note">
          ${icon('branch')}<span
            >A fork of <a href=${taskPath(task.forkedFrom.taskId)}>another task</a>, from handoff
            ${task.forkedFrom.handoffIndex + 1}.
            <a href=${comparePath(task.id)}>Compare the two</a></span
          >
        </p>`
      : nothing
  }
  ${
    task.status.type === 'completed' && task.base
      ? html`<p class="note">
          <span
            >${task.merged ? `Merged into ${task.merged.branch}.` : 'Your own checkout is untouched.'}
            <a href=${changesPath(task.id)}
              >Review the changes${task.merged ? '' : ' and merge'}</a
            ></span
          >
        </p>`
      : nothing
  }
  ${isQueued(task) ? html`<p class="note appears-late">${icon('clock')} Queued. ${valueOf(context.server)?.hasWorkers ? 'It waits for a free worker.' : `Baton runs at most ${plural(places ?? 1, 'agent')} at once.`}</p>` : nothing}`
}

const page = (scene: Scene): TemplateResult => {
  const { model, task, context, send } = scene
  const needs = needsView({
    model: model.needs,
    task,
    agents: model.agents,
    nowMs: context.nowMs,
    send: (msg) => send({ type: 'Needs', msg }),
  })
  return html`${header(scene)}
    <div class="task-body" @paste=${pasted((files) => send({ type: 'AddedFiles', files }))}>
      <div class="stack">
        ${deleteQuestion(scene)} ${needs} ${notices(scene)} ${description(scene)}
        ${phasesView(scene)} ${planView(scene)} ${startView(scene)} ${timelineView(scene)}
      </div>
      ${activityView(scene)}
    </div>`
}

export const taskView = (model: Model, context: Context, send: Send<Msg>): TemplateResult =>
  html`${remoteView(model.task, (task) => page({ model, task, context, send }))}
  ${model.task.type === 'failed' ? html`<p><a href="/">Go to the board</a></p>` : nothing}`
