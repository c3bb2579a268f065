import { clip, firstLine, laneOf } from '@baton/shared/internal'
import { html, nothing } from 'lit'
import { live } from 'lit/directives/live.js'
import { ref } from 'lit/directives/ref.js'
import {
  actionButton,
  actionFailure,
  button,
  filePicker,
  handleSubmit,
  icon,
} from '../../controls/index.js'
import { isComposing, select, takeFocus } from '../../controls/index.js'
import type { MsgOf, TaskProps, View } from '../../core/index.js'
import { agentChoices, recipientName } from '../agents/choices.js'
import * as Attachments from '../attachments/attachments.js'
import * as Models from '../models/choice.js'
import type * as Picker from '../models/picker.js'
import { pickerView } from '../models/view-picker.js'
import type * as Access from '../permissions/access.js'
import { accessSelect } from '../permissions/view-access.js'
import * as Composer from './composer.js'
import type * as Interrupt from './interrupt.js'
import type * as Pending from './pending.js'
import * as Suggestions from './suggestions.js'
import { pendingView } from './view-pending.js'
import { activeSuggestion, MENU_ID, menuKey, menuView } from './view-suggestions.js'
import { workingHandoffs } from './working.js'

type Feature =
  | typeof Access
  | typeof Attachments
  | typeof Composer
  | typeof Interrupt
  | typeof Pending
  | typeof Picker
  | typeof Suggestions

type Props = TaskProps<Composer.Model & Interrupt.Model & Access.Model, MsgOf<Feature['handlers']>>

const QUESTION_CHARS = 80

/** Who will get a message, and when. */
const hintOf = ({ model, task }: Props): string => {
  const [working, asked] = [
    Composer.steeredHandoff(model, task),
    Composer.answeredQuestion(model, task),
  ]
  const agentName = recipientName(model, task)
  const { status, workflow } = task
  if (asked) return `This answers “${clip(firstLine(asked.questions[0] ?? ''), QUESTION_CHARS)}”`
  if (model.answering && model.messageDraft)
    return 'That question is no longer open, so this goes as a message.'
  if (status.type === 'awaiting_input')
    return `This answers no question. It waits for ${Composer.goesToWorkflow(task) ? `the next step of ${workflow?.name}` : agentName}.`
  if (status.type === 'waiting' && status.reason === 'attached')
    return 'A message waits until the conversation is back.'
  if (laneOf(status) === 'ready') return `A message starts the task with ${agentName}.`
  if (working && !Composer.goesToWorkflow(task) && Models.hasPicked(model, task, { agentName }))
    return 'The running turn keeps its model. Your pick applies after it.'
  if (working && Composer.canSteer(model, task))
    return `Enter joins the running turn of ${working.agentName}. Alt+Enter waits for its end.`
  if (workflow?.stage === 'live')
    return `The next step of ${workflow.name} gets it. If none is left, one of its agents does.`
  if (workflow?.stage === 'stopped')
    return `A message resumes ${workflow.name}, whose next step gets it.`
  if (task.openHandoffs.length > 0) return `A message is held for the next turn of ${agentName}.`
  return workflow && Composer.canChooseRecipient(model, task)
    ? `It goes to ${agentName}, with the results of ${workflow.name}.`
    : `Enter sends it to ${agentName}.`
}

/** Turns a draft into the answer, or back into a message. */
const answerToggle = ({ model, task, send }: Props): View => {
  const isAnswer = Composer.answeredQuestion(model, task) !== null
  const questionId = isAnswer ? null : Composer.soleQuestion(task)?.questionId
  if (model.messageDraft === '' || questionId === undefined) return nothing
  const label = isAnswer ? 'Make it a message' : 'Make it the answer'
  return button(label, () => send({ type: 'ChoseAnswering', questionId }), { look: 'link' })
}

const messageBox = (props: Props, isChat: boolean): View => {
  const { model, send } = props
  const onKey = (event: KeyboardEvent): void => {
    if (isComposing(event)) return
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
  return select({ label: 'Send now to', value, onInput }, choices)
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
  return select(
    { label: 'Agent', value: recipientName(model, task), onInput },
    agentChoices(model.agents),
  )
}

interface Slots {
  readonly isChat: boolean
  /** What other features have to say above the message box. */
  readonly above: View
  /** The transcript's Start form has the agent, and the primary button. */
  readonly hasStartForm: boolean
}

export const composerView = (props: Props, { isChat, above, hasStartForm }: Slots): View => {
  const { model, task, send } = props
  const submit = handleSubmit(() => send({ type: 'SubmittedMessage', later: false }))
  const addFiles = (files: readonly File[]): void => send({ type: 'AddedMessageFiles', files })
  const hasPicker = !Composer.goesToWorkflow(task) && !(hasStartForm && model.workflowName)
  return html`<div class="composer stack">
    ${above} ${pendingView(props)}
    <form class="stack" aria-label="Write" @submit=${submit}>
      ${filesView(props)} ${messageBox(props, isChat)}
      <div class="row pickers">
        ${Composer.canChooseRecipient(model, task) && !hasStartForm ? agentSelect(props) : nothing}
        ${steeredSelect(props)}
        ${hasPicker ? pickerView(props, { agentName: recipientName(model, task) }) : nothing}
        ${accessSelect(props)}
      </div>
      <div class="row">
        ${filePicker(addFiles, html`<span class="visually-hidden">Attach files</span>`)}
        <span class="hint grow">${hintOf(props)} ${answerToggle(props)}</span>
        ${sendButtons(props, model.messageDraft.trim() && !hasStartForm ? 'primary' : undefined)}
      </div>
      ${actionFailure(model, 'sendMessage')} ${actionFailure(model.interrupt)}
    </form>
  </div>`
}
