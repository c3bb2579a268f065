import type { TaskSummary } from '@baton/shared'
import { clip, firstLine, type Lane } from '@baton/shared/internal'
import { html, nothing } from 'lit'
import { live } from 'lit/directives/live.js'
import { ago, button, cost, folderName, repeatBy } from '../../controls/index.js'
import { filePicker, handleInput } from '../../controls/fields.js'
import { actionButton, actionFailure, remoteView } from '../../controls/feedback.js'
import { mainPathOf, valueOf } from '../../core/index.js'
import type { Context, Send, View, ViewProps } from '../../core/index.js'
import { statusBadge } from '../../features/tasks/status.js'
import { lanes, type Model, type Msg } from './update.js'

const CARD_CHARS = 140

const wording: Readonly<Record<Lane, { title: string; empty: View | string }>> = {
  attention: {
    title: 'Needs you',
    empty: 'Nothing needs you. Questions and permissions show here.',
  },
  working: { title: 'Working', empty: 'No agent is working. Open a ready task to start it.' },
  ready: { title: 'Ready', empty: html`No task is ready. <a href="/new">Describe one.</a>` },
  finished: { title: 'Finished', empty: 'Completed, failed and cancelled tasks stay here.' },
}

/** One line that explains the status: the question, the reason, or who is working. */
const statusDetail = ({ status, openHandoffs, workflow }: TaskSummary): string => {
  if (status.type === 'awaiting_input') return status.questions[0] ?? ''
  if (status.type === 'waiting') return status.detail ?? ''
  if (status.type === 'failed') return status.message
  const agents = openHandoffs.map(({ agentName }) => agentName)
  return [...(workflow?.activeNodes ?? []), ...agents].join(' → ')
}

const card = (task: TaskSummary, { nowMs }: Context): View =>
  html`<li>
    <a class="task-card card stack" href=${mainPathOf(task)}>
      <span class="task-title">${clip(firstLine(task.description), CARD_CHARS)}</span>
      ${statusDetail(task) ? html`<span class="muted">${clip(statusDetail(task), CARD_CHARS)}</span>` : nothing}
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

const column = (model: Model, context: Context, send: Send<Msg>, lane: Lane): View => {
  const { title, empty } = wording[lane]
  const page = valueOf(model.columns[lane])
  return html`<section class="column stack" aria-label=${title}>
    <h2>${title} <span class="muted">${page?.items.length}${page?.next ? '+' : ''}</span></h2>
    ${remoteView(model.columns[lane], ({ items, next }) =>
      items.length === 0 && !next
        ? html`<p class="empty">${model.search.trim() ? 'No task here matches.' : empty}</p>`
        : html`<ul class="stack">
              ${repeatBy('id', items, (task) => card(task, context))}
            </ul>
            ${next ? button('Show more', () => send({ type: 'ClickedMore', lane })) : nothing}`,
    )}
  </section>`
}

export const boardView = ({ model, context, send }: ViewProps<Model, Msg>): View =>
  html`<div class="page-head">
      <h1>Board</h1>
      <input
        type="search"
        class="push"
        aria-label="Search tasks"
        placeholder="Search tasks"
        .value=${live(model.search)}
        @input=${handleInput((text) => send({ type: 'TypedSearch', text }))}
      />
      ${filePicker((files) => files.forEach((file) => send({ type: 'ChoseExport', file })), 'Import')}
      ${actionButton(model, { label: 'New chat', route: 'createTask', onClick: () => send({ type: 'ClickedNewChat' }) })}
    </div>
    ${actionFailure(model)}
    <div class="board">${lanes.map((lane) => column(model, context, send, lane))}</div>`
