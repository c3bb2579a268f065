import { allows } from '@baton/shared/internal'
import { html, nothing } from 'lit'
import { live } from 'lit/directives/live.js'
import { actionButton, button, handleInput, handleSubmit } from '../../controls/index.js'
import type { MsgOf, TaskProps, View } from '../../core/index.js'
import { TITLE_FIELD, type handlers, type Model } from './header.js'

type Props = TaskProps<Model, MsgOf<typeof handlers>>

export const titleView = (props: Props): View => {
  const { model, task, send } = props
  if (model.titleDraft === null)
    return html`<h1
      class="grow one-line"
      title=${task.title}
      @dblclick=${() => send({ type: 'ClickedRename' })}
    >
      ${task.title}
    </h1>`
  const discard = (): void => send({ type: 'TypedTitle', text: null })
  // Esc must not interrupt the agent too.
  const onKey = (event: KeyboardEvent): void => {
    if (event.key !== 'Escape') return
    event.preventDefault()
    discard()
  }
  return html`<form
    class="row grow"
    @submit=${handleSubmit(() => send({ type: 'SubmittedTitle' }))}
    @keydown=${onKey}
  >
    <input
      id=${TITLE_FIELD}
      class="grow"
      aria-label="Title"
      autocomplete="off"
      .value=${live(model.titleDraft)}
      @input=${handleInput((text) => send({ type: 'TypedTitle', text }))}
    />
    ${actionButton(props, { label: 'Rename', route: 'renameTask' })}
    ${button('Discard', discard, { look: 'quiet' })}
  </form>`
}

/** It is drawn away from the menu, so that a double click cannot confirm it. */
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
