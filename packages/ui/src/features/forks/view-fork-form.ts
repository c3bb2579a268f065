import type { HandoffRecord, Task } from '@baton/shared'
import { html, nothing } from 'lit'
import { actionButton, actionFailure } from '../../controls/feedback.js'
import { button, handleSubmit, icon, select, textArea } from '../../controls/index.js'
import { comparePath, taskPath, type MsgOf, type TaskProps, type View } from '../../core/index.js'
import { agentChoices } from '../agents/choices.js'
import type * as Picker from '../models/picker.js'
import { pickerView } from '../models/view-picker.js'
import type { ForkDraft, handlers, Model } from './fork-form.js'

type Props = TaskProps<Model, MsgOf<typeof handlers | typeof Picker.handlers>>

const forkForm = (props: Props, draft: ForkDraft, record: HandoffRecord): View => {
  const { model, send } = props
  const change = (part: Partial<ForkDraft>): void =>
    send({ type: 'ChangedFork', draft: { ...draft, ...part } })
  const submit = handleSubmit(() => send({ type: 'SubmittedFork' }))
  // Esc closes the form unless that would lose an edit. Either way, it interrupts nothing.
  const onKey = (event: KeyboardEvent): void => {
    if (event.key !== 'Escape') return
    event.preventDefault()
    if (draft.input === null) send({ type: 'ChangedFork', draft: null })
  }
  return html`<form class="card stack" aria-label="Fork" @submit=${submit} @keydown=${onKey}>
    <p class="hint">
      A new task runs from here, with the files as they were before this handoff. This task stays as
      it is.
    </p>
    ${textArea({ id: 'fork-input', label: 'Prompt', rows: 6, required: true, value: draft.input ?? record.input, onInput: (input) => change({ input }) })}
    ${pickerView(props, { agentName: draft.agentName, forkOf: draft.handoffIndex })}
    <div class="row end">
      ${select({ label: 'Agent', value: draft.agentName, onInput: (agentName) => change({ agentName }) }, agentChoices(model.agents))}
      ${actionButton({ model, send }, { label: 'Run the fork', route: 'forkTask', look: 'primary' })}
      ${button('Discard', () => send({ type: 'ChangedFork', draft: null }))}
    </div>
    ${actionFailure(model, 'forkTask')}
  </form>`
}

/** The button in a handoff's timeline row, or the form once the button has been clicked. */
export const forkView = (props: Props, record: HandoffRecord, index: number, seq: number): View => {
  const { model, send } = props
  if (model.forkDraft?.seq === seq) return forkForm(props, model.forkDraft, record)
  const agent = model.agents.find(({ name }) => name === record.agentName) ?? model.agents[0]
  const agentName = agent?.name ?? record.agentName
  const draft = { handoffIndex: index, seq, input: null, agentName }
  return button('Fork from here', () => send({ type: 'ChangedFork', draft }), { icon: 'branch' })
}

export const forkNotice = ({ id, forkedFrom }: Task): View =>
  forkedFrom
    ? html`<p class="note">
        ${icon('branch')}<span
          >A fork of <a href=${taskPath(forkedFrom.taskId)}>another task</a>, from handoff
          ${forkedFrom.handoffIndex}. <a href=${comparePath(id)}>Compare the two</a></span
        >
      </p>`
    : nothing
