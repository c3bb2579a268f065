import type { TaskSummary } from '@baton/shared'
import { clip, firstLine, type Lane } from '@baton/shared/internal'
import { html, nothing, type TemplateResult } from 'lit'
import { live } from 'lit/directives/live.js'
import { repeat } from 'lit/directives/repeat.js'
import type { Send } from '../../app/messages.js'
import type { Context } from '../../app/model.js'
import { valueOf } from '../../app/remote.js'
import { homeOf } from '../../app/route.js'
import { failure, remoteView, typed } from '../../views/controls.js'
import { ago, cost, folderName } from '../../views/format.js'
import { statusBadge } from '../../views/status.js'
import type { Msg } from './messages.js'
import { lanes, type Model } from './model.js'
import { failureOf } from '../../app/action.js'
import { actionButton } from '../../views/action-button.js'
import { filePicker } from '../../views/files.js'

const CARD_CHARS = 140

const wording: Readonly<Record<Lane, { title: string; empty: TemplateResult | string }>> = {
  attention: {
    title: 'Needs you',
    empty: 'Nothing needs you. Questions and permissions show here.',
  },
  working: { title: 'Working', empty: 'No agent is working. Open a ready task to start it.' },
  ready: { title: 'Ready', empty: html`No task is ready. <a href="/new">Describe one.</a>` },
  finished: { title: 'Finished', empty: 'Completed, failed and cancelled tasks stay here.' },
}

/** The one line that says why a task stands where it does. */
const situation = ({ status, openHandoffs, workflow }: TaskSummary): string => {
  if (status.type === 'awaiting_input') return status.questions[0] ?? ''
  if (status.type === 'waiting') return status.detail ?? ''
  return status.type === 'failed'
    ? status.message
    : [...(workflow?.activeNodes ?? []), ...openHandoffs.map(({ agentName }) => agentName)].join(
        ' → ',
      )
}

const card = (task: TaskSummary, { nowMs }: Context): TemplateResult =>
  html`<li>
    <a class="task-card" href=${homeOf(task)}>
      <span class="task-title">${clip(firstLine(task.description), CARD_CHARS)}</span>
      ${situation(task) ? html`<span class="muted">${clip(situation(task), CARD_CHARS)}</span>` : nothing}
      <span class="meta">
        ${statusBadge(task)} ${task.merged ? html`<span class="badge good">Merged</span>` : nothing}
        ${task.forkedFrom ? html`<span class="badge">Fork</span>` : nothing}<span
          >${folderName(task.repo)}</span
        >
        ${task.usage.costUsd === null ? nothing : html`<span>${cost(task.usage, task.costIncomplete)}</span>`}
        <span class="push">${ago(task.updatedAt, nowMs)}</span>
      </span>
    </a>
  </li>`

const column = (model: Model, context: Context, send: Send<Msg>, lane: Lane): TemplateResult => {
  const { title, empty } = wording[lane]
  const page = valueOf(model.columns[lane])
  return html`<section class="column" aria-label=${title}>
    <h2>${title} <span class="muted">${page?.items.length}${page?.next ? '+' : ''}</span></h2>
    ${remoteView(model.columns[lane], ({ items, next }) =>
      items.length === 0 && !next
        ? html`<p class="empty">${model.search.trim() ? 'No task here matches.' : empty}</p>`
        : html`<ul>
              ${repeat(
                items,
                ({ id }) => id,
                (task) => card(task, context),
              )}
            </ul>
            ${next ? html`<button @click=${() => send({ type: 'ClickedMore', lane })}>Show more</button>` : nothing}`,
    )}
  </section>`
}

export const boardView = (model: Model, context: Context, send: Send<Msg>): TemplateResult =>
  html`<div class="page-head">
      <h1>Board</h1>
      <input
        type="search"
        class="push"
        aria-label="Search tasks"
        placeholder="Search tasks"
        .value=${live(model.search)}
        @input=${typed((text) => send({ type: 'TypedSearch', text }))}
      />
      ${filePicker((files) => files.forEach((file) => send({ type: 'ChoseExport', file })), false, 'Import')}
      ${actionButton(model, { label: 'New chat', route: 'createTask', onClick: () => send({ type: 'ClickedNewChat' }) })}
    </div>
    ${failure(failureOf(model))}
    <div class="board">${lanes.map((lane) => column(model, context, send, lane))}</div>`
