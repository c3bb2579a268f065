import type { Task } from '@baton/shared'
import { allows } from '@baton/shared/internal'
import { html, nothing } from 'lit'
import { actionButton } from '../../controls/feedback.js'
import type { RouteName } from '../../core/update.js'
import type { TaskProps, View } from '../../core/view.js'
import { titleText } from './title.js'
import type { Model, Msg } from './update.js'

type Props = TaskProps<Model, Msg>

/** The routes whose failures show in the page's header. */
export const taskRoutes: readonly RouteName[] = ['deleteTask']

export const taskButtons = ({ task, send }: Props): View =>
  allows(task, 'delete')
    ? html`<button @click=${() => send({ type: 'ToggledDelete' })}>Delete…</button>`
    : nothing

/** It is drawn away from the Delete button, so that a double click cannot confirm it. */
export const deleteQuestion = ({ model, task, send }: Props): View => {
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

export const descriptionView = (task: Task): View =>
  task.description.trim() === titleText(task)
    ? nothing
    : html`<section class="card" aria-label="Description">
        <p class="plain tall" tabindex="0">${task.description}</p>
      </section>`
