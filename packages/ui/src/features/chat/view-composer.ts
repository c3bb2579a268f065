import { laneOf } from '@baton/shared/internal'
import { html, nothing } from 'lit'
import { live } from 'lit/directives/live.js'
import { actionButton, actionFailure } from '../../controls/feedback.js'
import { handleInput, handleSubmit, select, textArea } from '../../controls/fields.js'
import { icon } from '../../controls/icons.js'
import type { TaskProps, View } from '../../core/view.js'
import { agentChoices, chosenAgent } from '../agents/choices.js'
import type { Model, Msg } from './update-composer.js'

type Props = TaskProps<Model, Msg>

/** Safari ends a composition before its Enter arrives, and marks that key with this code. */
const COMPOSITION_KEY = 229

const withdrawButton = ({ model, task, send }: Props): View => {
  const onClick = (): void => send({ type: 'ClickedWithdraw' })
  return task.queuedMessages.length === 0
    ? nothing
    : actionButton(model, { label: 'Take back', route: 'withdrawMessages', look: 'quiet', onClick })
}

const replyHint = ({ task: { status, openHandoffs } }: Props): string => {
  if (status.type === 'awaiting_input') return 'A message answers the open questions.'
  if (laneOf(status) === 'ready') return 'A message starts the task.'
  return openHandoffs.length > 0
    ? "A message is held for the agent's next turn."
    : 'A message continues the conversation.'
}

export const overviewComposer = (props: Props): View => {
  const { model, task, send } = props
  const submit = (): void => send({ type: 'SubmittedMessage', agentName: chosenAgent(model, task) })
  const onInput = (text: string): void => send({ type: 'TypedMessage', text })
  return html`<form class="reply stack" @submit=${handleSubmit(submit)}>
    ${task.queuedMessages.map((text) => html`<p class="note">${icon('clock')}<span class="plain">Queued: ${text}</span></p>`)}
    ${textArea({ label: 'Message', rows: 2, required: true, value: model.messageDraft, onInput })}
    <div class="row">
      ${withdrawButton(props)}<span class="hint grow">${replyHint(props)}</span>
      ${actionButton(model, { label: 'Send', route: 'sendMessage' })}
    </div>
    ${actionFailure(model, 'sendMessage', 'withdrawMessages')}
  </form>`
}

export const chatComposer = (props: Props): View => {
  const { model, task, send } = props
  const submit = (): void => send({ type: 'SubmittedMessage', agentName: model.agentName || null })
  const onKey = (event: KeyboardEvent): void => {
    const isComposing = event.isComposing || event.keyCode === COMPOSITION_KEY
    if (event.key !== 'Enter' || event.shiftKey || isComposing) return
    event.preventDefault()
    submit()
  }
  const onInput = (text: string): void => send({ type: 'ChoseAgent', text })
  const agent = { label: 'Agent', value: chosenAgent(model, task), onInput }
  return html`<form class="reply stack" @submit=${handleSubmit(submit)}>
    ${laneOf(task.status) === 'ready' ? select(agent, agentChoices(model.agents)) : nothing}
    <textarea
      id="chat-draft"
      rows="2"
      aria-label="Message"
      placeholder="Write a message"
      .value=${live(model.messageDraft)}
      @input=${handleInput((text) => send({ type: 'TypedMessage', text }))}
      @keydown=${onKey}
    ></textarea>
    <div class="row">
      ${withdrawButton(props)}
      <span class="hint grow">Enter sends. Shift+Enter breaks a line.</span>
      ${actionButton(model, { label: 'Send', route: 'sendMessage', look: 'primary' })}
    </div>
    ${actionFailure(model, 'sendMessage', 'withdrawMessages')}
  </form>`
}
