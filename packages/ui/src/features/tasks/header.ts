// A task's title, tabs and description, and its Delete button.
import type { Task, TaskSummary } from '@baton/shared'
import { allows, clip, firstLine } from '@baton/shared/internal'
import { html, nothing } from 'lit'
import { actionButton, button, navLink } from '../../controls/index.js'
import {
  call,
  changesPath,
  chatPath,
  comparePath,
  startAction,
  successOf,
  taskPath,
} from '../../core/index.js'
import type { Cmd, Handlers, MsgOf, Receiver, TaskProps, View } from '../../core/index.js'
import type { TaskModel } from './live-task.js'

export const init = { confirmingDelete: false }

export type Model = TaskModel & Readonly<typeof init>

export const handlers = {
  ToggledDelete: (model) => [{ confirmingDelete: !model.confirmingDelete }, []],
  ConfirmedDelete: (model) => startAction(model, call('deleteTask', { params: { id: model.id } })),
} satisfies Handlers<Model>

export const receive: Receiver<Model> = (_, msg) => {
  const deleted = successOf(msg, 'deleteTask')
  if (!deleted) return [{}, []]
  const announce: Cmd = { type: 'Announce', text: `The task is deleted. ${deleted.detail}` }
  return [{}, [announce, { type: 'Navigate', path: '/' }]]
}

type Props = TaskProps<Model, MsgOf<typeof handlers>>

type Tab = 'Overview' | 'Chat' | 'Changes' | 'Compare'

const TITLE_CHARS = 140

const titleText = ({ description }: TaskSummary): string =>
  clip(firstLine(description), TITLE_CHARS)

const taskTabs = ({ id, forkedFrom }: TaskSummary, current: Tab): View => {
  const always = { Overview: taskPath(id), Chat: chatPath(id), Changes: changesPath(id) }
  const tabs = forkedFrom ? { ...always, Compare: comparePath(id) } : always
  return html`<nav class="row tight" aria-label="Views of the task">
    ${Object.entries(tabs).map(([name, path]) => navLink(name, path, name === current))}
  </nav>`
}

export const taskTitle = (task: TaskSummary, current: Tab): View =>
  html`<h1>${titleText(task)}</h1>
    ${taskTabs(task, current)}`

export const deleteButton = ({ task, send }: Props): View =>
  allows(task, 'delete') ? button('Delete…', () => send({ type: 'ToggledDelete' })) : nothing

/** It is drawn away from the Delete button, so that a double click cannot confirm it. */
export const deleteQuestion = ({ model, task, send }: Props): View => {
  if (!model.confirmingDelete || !allows(task, 'delete')) return nothing
  return html`<div class="card bad stack" role="group" aria-label="Delete this task?">
    <p>
      Delete this task's record and its worktree? The files stay in git, except those that git
      ignores. You can restore them under Deleted tasks, on the board.
    </p>
    <div class="row">
      ${actionButton({ model, send }, { label: 'Delete the task', route: 'deleteTask', look: 'danger', msg: { type: 'ConfirmedDelete' } })}
      ${button('Keep it', () => send({ type: 'ToggledDelete' }))}
    </div>
  </div>`
}

export const descriptionView = (task: Task): View =>
  task.description.trim() === titleText(task)
    ? nothing
    : html`<section class="card" aria-label="Description">
        <p class="plain tall" tabindex="0">${task.description}</p>
      </section>`
