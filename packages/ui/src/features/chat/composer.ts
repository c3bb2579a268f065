// The box in which the user writes to the agent, on the Overview and Chat tabs.
import { laneOf } from '@baton/shared/internal'
import { html, nothing } from 'lit'
import { live } from 'lit/directives/live.js'
import { actionButton, actionFailure } from '../../controls/feedback.js'
import { handleInput, handleSubmit, icon, select, textArea } from '../../controls/index.js'
import { call, hasSucceeded, isReply, startAction } from '../../core/index.js'
import type { Handlers, MsgOf, Receiver, TaskProps, View } from '../../core/index.js'
import { agentChoices, chosenAgent, type AgentList } from '../agents/choices.js'
import type { TaskModel } from '../tasks/live-task.js'

/** Safari ends a composition before its Enter arrives, and marks that key with this code. */
const COMPOSITION_KEY = 229

export const init = { messageDraft: '' }

export type Model = TaskModel & AgentList & Readonly<typeof init>

export const handlers = {
  TypedMessage: (_, { text }: { text: string }) => [{ messageDraft: text }, []],
  ChoseChatAgent: (_, { text }: { text: string }) => [{ agentName: text }, []],
  SubmittedMessage: (model, { agentName }: { agentName: string | null }) => {
    const body = { text: model.messageDraft, agentName }
    if (body.text.trim() === '') return [model, []]
    return startAction(model, call('sendMessage', { params: { id: model.id }, body }))
  },
  ClickedWithdraw: (model) =>
    startAction(model, call('withdrawMessages', { params: { id: model.id } })),
} satisfies Handlers<Model>

/** Clears the text that was sent, but not what the user has typed since. */
export const receive: Receiver<Model> = (model, msg) => {
  if (!isReply(msg, 'sendMessage') || !hasSucceeded(model, msg, 'sendMessage')) return [{}, []]
  const [draft, sent] = [model.messageDraft, msg.request.body.text]
  return [{ messageDraft: draft.startsWith(sent) ? draft.slice(sent.length) : draft }, []]
}

type Props = TaskProps<Model, MsgOf<typeof handlers>>

const withdraw = { label: 'Take back', route: 'withdrawMessages', look: 'quiet' } as const

const footer = (props: Props, hint: string, look?: 'primary'): View =>
  html`<div class="row">
      ${props.task.queuedMessages.length > 0 ? actionButton(props, { ...withdraw, msg: { type: 'ClickedWithdraw' } }) : nothing}
      <span class="hint grow">${hint}</span>
      ${actionButton(props, { label: 'Send', route: 'sendMessage', look })}
    </div>
    ${actionFailure(props.model, 'sendMessage', 'withdrawMessages')}`

const replyHint = ({ task: { status, openHandoffs } }: Props): string => {
  if (status.type === 'awaiting_input') return 'A message answers the open questions.'
  if (laneOf(status) === 'ready') return 'A message starts the task.'
  if (openHandoffs.length > 0) return "A message is held for the agent's next turn."
  return 'A message continues the conversation.'
}

export const overviewView = (props: Props): View => {
  const { model, task, send } = props
  const submit = (): void => send({ type: 'SubmittedMessage', agentName: chosenAgent(model, task) })
  const onInput = (text: string): void => send({ type: 'TypedMessage', text })
  return html`<form class="reply stack" @submit=${handleSubmit(submit)}>
    ${task.queuedMessages.map((text) => html`<p class="note">${icon('clock')}<span class="plain">Queued: ${text}</span></p>`)}
    ${textArea({ label: 'Message', rows: 2, required: true, value: model.messageDraft, onInput })}
    ${footer(props, replyHint(props))}
  </form>`
}

export const chatView = (props: Props): View => {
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
