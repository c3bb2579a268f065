import type { Task, WorkflowInfo } from '@baton/shared'
import { allows, laneOf, plural } from '@baton/shared/internal'
import { html, nothing } from 'lit'
import { actionButton, actionFailure } from '../../controls/feedback.js'
import { checkbox, foldButton, handleSubmit, icon, select, textArea } from '../../controls/index.js'
import { failAction, hasSucceeded, startAction, valueOf } from '../../core/index.js'
import type { Context, Handlers, MsgOf, Receiver, TaskProps, View } from '../../core/index.js'
import { call, successOf, type Update } from '../../core/update.js'
import { agentChoices, chosenAgent, type AgentList } from '../agents/choices.js'
import { blankBudget, budgetFields, nullIfBlank, parseBudget } from '../budgets/budget-fields.js'
import type { BudgetDraft } from '../budgets/budget-fields.js'
import type { PlanDraft } from '../planning/plan.js'
import type { TaskModel } from '../tasks/live-task.js'
import { isQueued } from '../tasks/status.js'

export interface Model extends TaskModel, AgentList {
  readonly workflows: readonly WorkflowInfo[]
  /** The workflow that Start runs. Blank when it runs a single agent. */
  readonly workflowName: string
  /** The agents that the user chose for that workflow's roles. */
  readonly roleAgents: Readonly<Record<string, string>>
  readonly optionsOpen: boolean
  readonly prompt: string
  readonly budget: BudgetDraft
  readonly unattended: boolean
  /** Only read here: a task cannot start while its plan has unsaved edits. */
  readonly planDraft: PlanDraft | null
}

const noChoice = { agentName: '', workflowName: '', roleAgents: {} }
const noOptions = { optionsOpen: false, prompt: '', budget: blankBudget, unattended: false }

export const init = { workflows: [], ...noChoice, ...noOptions }

const start = (model: Model, task: Task): Update<Model> => {
  if (model.planDraft)
    return failAction(model, 'startTask', 'Save or discard the plan that you are editing first.')
  const budget = parseBudget(model.budget)
  if (budget._tag === 'Left') return failAction(model, 'startTask', budget.left)
  const body = {
    ...(model.workflowName
      ? { workflow: model.workflowName, agents: model.roleAgents }
      : { agentName: chosenAgent(model, task) }),
    prompt: model.prompt.trim() ? model.prompt : null,
    budget: nullIfBlank(budget.right),
    unattended: model.unattended,
  }
  return startAction(model, call('startTask', { params: { id: task.id }, body }))
}

export const handlers = {
  ChoseAgent: (_, { name }: { name: string }) => [{ ...noChoice, agentName: name }, []],
  ChoseWorkflow: (_, { name }: { name: string }) => [{ ...noChoice, workflowName: name }, []],
  ChoseRole: ({ roleAgents }, { role, agentName }: { role: string; agentName: string }) => [
    { roleAgents: { ...roleAgents, [role]: agentName } },
    [],
  ],
  TypedPrompt: (_, { text }: { text: string }) => [{ prompt: text }, []],
  TypedBudget: (_, { budget }: { budget: BudgetDraft }) => [{ budget }, []],
  ToggledOptions: (model) => [{ optionsOpen: !model.optionsOpen }, []],
  ToggledUnattended: (model) => [{ unattended: !model.unattended }, []],
  ClickedStart: (model, _, task) => start(model, task),
} satisfies Handlers<Model, Task>

export const receive: Receiver<Model> = (model, msg) => {
  if (hasSucceeded(model, msg, 'startTask')) return [noOptions, []]
  return [{ workflows: successOf(msg, 'listWorkflows')?.items ?? model.workflows }, []]
}

type Props = TaskProps<Model, MsgOf<typeof handlers>>

const PROMPT_HINT =
  'Sent exactly as written. Left blank, it is made from the description, plan and answers.'

const options = ({ model, task, send }: Props): View =>
  html`${textArea({ label: 'Prompt', placeholder: PROMPT_HINT, value: model.prompt, onInput: (text) => send({ type: 'TypedPrompt', text }) })}
    <h3>Budget</h3>
    ${budgetFields(model.budget, task.budget, (budget) => send({ type: 'TypedBudget', budget }))}
    ${checkbox('Unattended: let agents run any command as you, without asking', model.unattended, () => send({ type: 'ToggledUnattended' }))}`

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

export const view = (props: Props): View => {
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
