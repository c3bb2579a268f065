import type { Task } from '@baton/shared'
import { html, nothing } from 'lit'
import { actionButton, actionFailure, button, handleSubmit, icon } from '../../controls/index.js'
import { remoteView, repeatBy, textArea } from '../../controls/index.js'
import type { MsgOf, TaskProps, View } from '../../core/index.js'
import { EDIT_BOX, type handlers, type Model } from './pending.js'

type Props = TaskProps<Model, MsgOf<typeof handlers>>

const row = (props: Props, { seq, text, steers }: Task['pendingMessages'][number]): View => {
  const { model, task, send } = props
  const edit = (): void => send({ type: 'ClickedEditQueued', seq })
  const msg = { type: 'ClickedWithdraw', seq } as const
  const actions = html`${button('Edit', edit, { look: 'quiet', disabled: model.editing !== null })}
  ${actionButton(props, { label: 'Take back', route: 'withdrawMessage', look: 'quiet', msg })}`
  const state = steers === null ? 'Queued' : `On its way to ${task.agentChain[steers]?.agentName}`
  return html`<li class="note">
    <span class="badge">${icon('clock')} ${state}</span>
    <span class="plain grow">${text}</span>
    ${steers === null ? html`<span class="row tight push">${actions}</span>` : nothing}
  </li>`
}

/** It stays when its message is delivered, so that what was typed in it is not lost. */
const editForm = (props: Props, { seq, text }: NonNullable<Model['editing']>): View => {
  const { task, send } = props
  const isWaiting = task.pendingMessages.some((it) => it.seq === seq)
  const onInput = (text: string): void => send({ type: 'TypedQueued', text })
  return html`<form
    class="stack"
    aria-label="Edit"
    @submit=${handleSubmit(() => send({ type: 'SavedQueued' }))}
  >
    ${remoteView(text, (value) => textArea({ id: EDIT_BOX, label: 'Queued text', rows: 2, required: true, value, onInput }))}
    ${isWaiting ? nothing : html`<p class="note warning" role="status">It no longer waits, so this edit has not reached the agent.</p>`}
    <div class="row">
      ${isWaiting ? actionButton(props, { label: 'Save', route: 'editMessage' }) : button('Move it to the message box', () => send({ type: 'MovedEditToBox' }))}
      ${button('Discard', () => send({ type: 'DiscardedEdit' }), { look: 'quiet' })}
    </div>
    ${actionFailure(props.model, 'editMessage')}
  </form>`
}

export const pendingView = (props: Props): View => {
  const { model, task } = props
  const rows = task.pendingMessages.filter(({ seq }) => seq !== model.editing?.seq)
  const list = html`<ul class="stack pending" tabindex="0" aria-label="Not delivered yet">
    ${repeatBy('seq', rows, (message) => row(props, message))}
  </ul>`
  return html`${rows.length > 0 ? list : nothing}
  ${model.editing ? editForm(props, model.editing) : nothing}
  ${actionFailure(model, 'withdrawMessage')}`
}
