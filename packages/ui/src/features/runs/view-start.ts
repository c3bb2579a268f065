import type { Task, WorkflowInfo } from '@baton/shared'
import { allows, laneOf, plural } from '@baton/shared/internal'
import { html, nothing } from 'lit'
import { actionButton, actionFailure } from '../../controls/feedback.js'
import { foldButton, handleSubmit, icon, select, textArea } from '../../controls/index.js'
import { valueOf, type Context, type MsgOf, type TaskProps, type View } from '../../core/index.js'
import { agentChoices, chosenAgent } from '../agents/choices.js'
import { budgetFields } from '../budgets/budget-fields.js'
import type * as Picker from '../models/picker.js'
import { pickerView } from '../models/view-picker.js'
import type * as Access from '../permissions/access.js'
import { accessRadios } from '../permissions/view-access.js'
import { isQueued } from '../tasks/status.js'
import type { handlers, Model } from './start.js'

type Props = TaskProps<
  Model,
  MsgOf<typeof handlers | typeof Picker.handlers | typeof Access.handlers>
>

const PROMPT_HINT =
  'Sent exactly as written. Left blank, it is made from the description, plan and answers.'

const options = ({ model, task, send }: Props): View =>
  html`${textArea({ label: 'Prompt', placeholder: PROMPT_HINT, value: model.prompt, onInput: (text) => send({ type: 'TypedPrompt', text }) })}
    <h3>Budget</h3>
    ${budgetFields(model.budget, task.budget, (budget) => send({ type: 'TypedBudget', budget }))}`

/** Marks a workflow's value in the list. No agent's name can begin with a space. */
const WORKFLOW = ' workflow:'

const roleSelects = ({ model, send }: Props, { description, roles }: WorkflowInfo): View => {
  const selects = Object.entries({ ...roles, ...model.roleAgents }).map(([role, value]) => {
    const onInput = (agentName: string): void => send({ type: 'ChoseRole', role, agentName })
    return select({ label: `As ${role}`, value, onInput }, agentChoices(model.agents))
  })
  return html`<p class="hint">${description}</p>
    <div class="pair">${selects}</div>`
}

export const startView = (props: Props): View => {
  const { model, task, send } = props
  if (!allows(task, 'start')) return nothing
  const agentName = chosenAgent(model, task)
  const agent = model.agents.find(({ name }) => name === agentName)
  const isFirst = laneOf(task.status) === 'ready'
  const workflow = model.workflows.find(({ name }) => name === model.workflowName)
  const onInput = (text: string): void =>
    text.startsWith(WORKFLOW)
      ? send({ type: 'ChoseWorkflow', name: text.slice(WORKFLOW.length) })
      : send({ type: 'ChoseAgent', name: text })
  const choices = [
    ...agentChoices(model.agents),
    ...model.workflows.map(({ name }) => ({ value: WORKFLOW + name, text: `${name} (workflow)` })),
  ]
  const submit = handleSubmit(() => send({ type: 'ClickedStart' }))
  return html`<form class="card stack" aria-label="Start" @submit=${submit}>
    <div class="row end">
      ${select({ label: 'Agent or workflow', value: workflow ? WORKFLOW + workflow.name : agentName, onInput }, choices)}
      ${actionButton(props, { label: isFirst ? 'Start' : 'Start afresh', route: 'startTask', look: isFirst && task.plan ? 'primary' : undefined })}
      ${foldButton('Options', model.optionsOpen, () => send({ type: 'ToggledOptions' }))}
    </div>
    ${!workflow && (isFirst || model.optionsOpen) ? pickerView(props, { agentName }) : nothing}
    ${isFirst || model.optionsOpen ? accessRadios(props) : nothing}
    ${workflow ? roleSelects(props, workflow) : agent?.notes.map((note) => html`<p class="hint">${icon('alert')} ${note}</p>`)}
    ${model.skippedAgents.length > 0 ? html`<p class="hint"><a href="/agents">${plural(model.skippedAgents.length, 'agent file')} skipped</a></p>` : nothing}
    ${model.optionsOpen ? options(props) : nothing} ${actionFailure(model, 'startTask')}
  </form>`
}

export const queuedNotice = (task: Task, context: Context): View => {
  if (!isQueued(task)) return nothing
  const server = valueOf(context.server)
  const reason = server?.hasWorkers
    ? 'It waits for a free worker.'
    : `Baton runs at most ${plural(server?.maxAgents ?? 1, 'agent')} at once.`
  return html`<p class="note appears-late">${icon('clock')} Queued. ${reason}</p>`
}
