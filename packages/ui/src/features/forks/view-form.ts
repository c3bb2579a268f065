import type { HandoffRecord, Task } from '@baton/shared'
import { html, nothing } from 'lit'
import { actionButton, actionFailure } from '../../controls/feedback.js'
import { handleSubmit, select, textArea } from '../../controls/fields.js'
import { icon } from '../../controls/icons.js'
import { comparePath, taskPath } from '../../core/paths.js'
import type { TaskProps, View } from '../../core/view.js'
import { agentChoices, type AgentList } from '../agents/choices.js'
import type { ForkDraft, Model, Msg } from './update-form.js'

type Props = TaskProps<Model & AgentList, Msg>

const forkForm = ({ model, send }: Props, draft: ForkDraft, record: HandoffRecord): View => {
  const change = (part: Partial<ForkDraft>): void =>
    send({ type: 'ChangedFork', draft: { ...draft, ...part } })
  return html`<form
    class="card stack"
    aria-label="Fork"
    @submit=${handleSubmit(() => send({ type: 'SubmittedFork' }))}
  >
    <p class="hint">
      A new task runs from here, with the files as they were before this handoff. This task stays as
      it is.
    </p>
    ${textArea({ id: 'fork-input', label: 'Prompt', rows: 6, required: true, value: draft.input ?? record.input, onInput: (input) => change({ input }) })}
    <div class="row end">
      ${select({ label: 'Agent', value: draft.agentName, onInput: (agentName) => change({ agentName }) }, agentChoices(model.agents))}
      ${actionButton(model, { label: 'Run the fork', route: 'forkTask', look: 'primary' })}
      <button type="button" @click=${() => send({ type: 'ChangedFork', draft: null })}>
        Discard
      </button>
    </div>
    ${actionFailure(model, 'forkTask')}
  </form>`
}

/** The button in a handoff's timeline row, or the form once the button has been clicked. */
export const forkView = (
  props: Props,
  record: HandoffRecord,
  handoffIndex: number,
  seq: number,
): View => {
  const { model, send } = props
  if (model.forkDraft?.seq === seq) return forkForm(props, model.forkDraft, record)
  const agent = model.agents.find(({ name }) => name === record.agentName) ?? model.agents[0]
  const draft = { handoffIndex, seq, input: null, agentName: agent?.name ?? record.agentName }
  return html`<div class="row">
    <button @click=${() => send({ type: 'ChangedFork', draft })}>
      ${icon('branch')} Fork from here
    </button>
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
