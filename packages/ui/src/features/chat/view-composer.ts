import { laneOf } from '@baton/shared/internal'
import { html, nothing } from 'lit'
import { live } from 'lit/directives/live.js'
import { ref } from 'lit/directives/ref.js'
import { actionButton, actionFailure, handleSubmit, icon, select } from '../../controls/index.js'
import type { MsgOf, TaskProps, View } from '../../core/index.js'
import { agentChoices, chosenAgent, recipientName } from '../agents/choices.js'
import * as Attachments from '../attachments/attachments.js'
import * as Models from '../models/choice.js'
import type * as Picker from '../models/picker.js'
import { pickerView } from '../models/view-picker.js'
import * as Composer from './composer.js'
import type * as Interrupt from './interrupt.js'
import type * as Pending from './pending.js'
import * as Suggestions from './suggestions.js'
import { pendingView } from './view-pending.js'
import { activeSuggestion, MENU_ID, menuKey, menuView } from './view-suggestions.js'
import { workingHandoffs } from './working.js'

/** Safari ends a composition before its Enter arrives, and marks that key with this code. */
const COMPOSITION_KEY = 229

type Feature =
  | typeof Attachments
  | typeof Composer
  | typeof Interrupt
  | typeof Pending
  | typeof Picker
  | typeof Suggestions

type Props = TaskProps<Composer.Model & Interrupt.Model, MsgOf<Feature['handlers']>>

/** What will become of a message. */
const hintOf = ({ model, task }: Props): string => {
  const working = Composer.steeredHandoff(model, task)
  const hasPicked = Models.hasPicked(model, task, { agentName: recipientName(model, task) })
  if (task.status.type === 'awaiting_input') return 'A message answers the open questions.'
  if (task.status.type === 'waiting' && task.status.reason === 'attached')
    return 'A message waits until the conversation is back.'
  if (laneOf(task.status) === 'ready') return 'A message starts the task.'
  if (working && hasPicked) return 'The running turn keeps its model. Your pick applies after it.'
  if (Composer.canSteer(model, task))
    return 'Enter joins the running turn. Alt+Enter waits for its end.'
  if (task.openHandoffs.length > 0) return "A message is held for the agent's next turn."
  return 'Enter sends. Shift+Enter breaks a line.'
}

/** Lit calls this before the element is in the page, and once for each element. */
const takeFocus = (box?: Element): void => {
  if (box instanceof HTMLElement) requestAnimationFrame(() => box.focus())
}

const messageBox = (props: Props, isChat: boolean): View => {
  const { model, send } = props
  const onKey = (event: KeyboardEvent): void => {
    if (event.isComposing || event.keyCode === COMPOSITION_KEY) return
    const sends = event.key === 'Enter' && !event.shiftKey
    const submit = sends ? ({ type: 'SubmittedMessage', later: event.altKey } as const) : null
    const msg = menuKey(model, event) ?? submit
    if (!msg) return
    event.preventDefault()
    send(msg)
  }
  const onInput = ({ target }: Event): void => {
    if (target instanceof HTMLTextAreaElement)
      send({ type: 'TypedMessage', text: target.value, caret: target.selectionStart })
  }
  const active = activeSuggestion(model)
  return html`<div class="message-box">
    <textarea
      id=${Suggestions.MESSAGE_BOX}
      rows="2"
      aria-label="Message"
      aria-autocomplete="list"
      aria-controls=${active ? MENU_ID : nothing}
      aria-activedescendant=${active ?? nothing}
      placeholder="Write a message. / offers commands, and @ files."
      .value=${live(model.messageDraft)}
      @input=${onInput}
      @keydown=${onKey}
      @blur=${() => model.menu && send({ type: 'LeftMessageBox' })}
      @paste=${Attachments.handlePaste((files) => send({ type: 'AddedMessageFiles', files }))}
      ${ref(isChat ? takeFocus : undefined)}
    ></textarea>
    ${menuView(props)}
  </div>`
}

const filesView = (props: Props): View => {
  const { uploadsUnderWay, messageFiles } = props.model
  const uploading = uploadsUnderWay > 0
  const files = props.task.attachments.filter(({ filename }) => messageFiles.includes(filename))
  if (files.length === 0 && !uploading) return nothing
  return html`<div class="row">
    ${files.map((file) => Attachments.attachmentChip(props, file))}
    ${uploading ? html`<span class="hint">${icon('spinner')} Attaching…</span>` : nothing}
  </div>`
}

const steeredSelect = ({ model, task, send }: Props): View => {
  const working = workingHandoffs(task)
  if (working.length < 2) return nothing
  const value = String(Composer.steeredHandoff(model, task)?.handoffIndex)
  const onInput = (text: string): void => send({ type: 'ChoseSteered', handoffIndex: Number(text) })
  const choices = working.map(({ handoffIndex, agentName }) => ({
    value: String(handoffIndex),
    text: `${handoffIndex}. ${agentName}`,
  }))
  return html`<div class="toolbar">
    ${select({ label: 'Send now to', value, onInput }, choices)}
  </div>`
}

const interruptButton = ({ model, task, send }: Props): View => {
  if (workingHandoffs(task).length === 0) return nothing
  const msg = { type: 'ClickedInterrupt' } as const
  const options = { label: 'Interrupt', route: 'interruptTask', key: 'Escape', msg } as const
  return actionButton({ model: model.interrupt, send }, options)
}

const sendButtons = (props: Props, look?: 'primary'): View => {
  const steers = Composer.canSteer(props.model, props.task)
  const later = { type: 'SubmittedMessage', later: true } as const
  return html`<div class="row push">
    ${interruptButton(props)}
    ${steers ? actionButton(props, { label: 'Send later', route: 'sendMessage', msg: later }) : nothing}
    ${actionButton(props, { label: steers ? 'Send now' : 'Send', route: 'sendMessage', look })}
  </div>`
}

const agentSelect = ({ model, task, send }: Props): View => {
  const onInput = (text: string): void => send({ type: 'ChoseChatAgent', text })
  const field = { label: 'Agent', value: chosenAgent(model, task), onInput }
  return laneOf(task.status) === 'ready' ? select(field, agentChoices(model.agents)) : nothing
}

/** `above` is what other features have to say beside the message box. */
export const composerView = (props: Props, tab: 'Overview' | 'Chat', above: View): View => {
  const { model, task, send } = props
  const isChat = tab === 'Chat'
  const submit = handleSubmit(() => send({ type: 'SubmittedMessage', later: false }))
  return html`<div class="reply stack">
    ${above} ${pendingView(props)}
    <form class="stack" aria-label="Write" @submit=${submit}>
      ${isChat ? agentSelect(props) : nothing} ${steeredSelect(props)} ${filesView(props)}
      ${messageBox(props, isChat)} ${pickerView(props, { agentName: recipientName(model, task) })}
      <div class="row">
        <span class="hint grow">${hintOf(props)}</span>
        ${sendButtons(props, isChat ? 'primary' : undefined)}
      </div>
      ${actionFailure(model, 'sendMessage')} ${actionFailure(model.interrupt)}
    </form>
  </div>`
}
