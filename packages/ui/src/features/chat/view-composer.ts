import { laneOf } from '@baton/shared/internal'
import { html, nothing } from 'lit'
import { live } from 'lit/directives/live.js'
import { actionButton, actionFailure, icon } from '../../controls/index.js'
import { handleInput, handleSubmit, select, textArea } from '../../controls/fields.js'
import type { TaskProps, View } from '../../core/index.js'
import { agentChoices, chosenAgent } from '../agents/choices.js'
import type { Model, Msg } from './update-composer.js'

type Props = TaskProps<Model, Msg>

/** Safari ends a composition before its Enter arrives, and marks that key with this code. */
const COMPOSITION_KEY = 229

const footer = ({ model, task, send }: Props, hint: string, look?: 'primary'): View => {
  const onClick = (): void => send({ type: 'ClickedWithdraw' })
  const withdraw = {
    label: 'Take back',
    route: 'withdrawMessages',
    look: 'quiet',
    onClick,
  } as const
  return html`<div class="row">
      ${task.queuedMessages.length > 0 ? actionButton(model, withdraw) : nothing}
      <span class="hint grow">${hint}</span>
      ${actionButton(model, { label: 'Send', route: 'sendMessage', look })}
    </div>
    ${actionFailure(model, 'sendMessage', 'withdrawMessages')}`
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
    ${footer(props, replyHint(props))}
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
  const onInput = (text: string): void => send({ type: 'ChoseChatAgent', text })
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
    ${footer(props, 'Enter sends. Shift+Enter breaks a line.', 'primary')}
  </form>`
}
