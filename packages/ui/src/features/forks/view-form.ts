import type { HandoffRecord, Task } from '@baton/shared'
import { html, nothing } from 'lit'
import { actionButton, actionFailure, button, icon } from '../../controls/index.js'
import { handleSubmit, select, textArea } from '../../controls/fields.js'
import { comparePath, taskPath, type TaskProps, type View } from '../../core/index.js'
import { agentChoices, type AgentList } from '../agents/choices.js'
import type { ForkDraft, Model, Msg } from './update-form.js'

type Props = TaskProps<Model & AgentList, Msg>

const forkForm = ({ model, send }: Props, draft: ForkDraft, record: HandoffRecord): View => {
  const change = (part: Partial<ForkDraft>): void =>
    send({ type: 'ChangedFork', draft: { ...draft, ...part } })
  const submit = handleSubmit(() => send({ type: 'SubmittedFork' }))
  return html`<form class="card stack" aria-label="Fork" @submit=${submit}>
    <p class="hint">
      A new task runs from here, with the files as they were before this handoff. This task stays as
      it is.
    </p>
    ${textArea({ id: 'fork-input', label: 'Prompt', rows: 6, required: true, value: draft.input ?? record.input, onInput: (input) => change({ input }) })}
    <div class="row end">
      ${select({ label: 'Agent', value: draft.agentName, onInput: (agentName) => change({ agentName }) }, agentChoices(model.agents))}
      ${actionButton(model, { label: 'Run the fork', route: 'forkTask', look: 'primary' })}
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
  return html`<div class="row">
    ${button('Fork from here', () => send({ type: 'ChangedFork', draft }), { icon: 'branch' })}
  </div>`
}

export const forkNotice = ({ id, forkedFrom }: Task): View =>
  forkedFrom
    ? html`<p class="note">
        ${icon('branch')}<span
          >A fork of <a href=${taskPath(forkedFrom.taskId)}>another task</a>, from handoff
          ${forkedFrom.handoffIndex + 1}. <a href=${comparePath(id)}>Compare the two</a></span
        >
      </p>`
    : nothing
