import type { WorkflowInfo } from '@baton/shared'
import { plural } from '@baton/shared/internal'
import { html, nothing } from 'lit'
import { checkbox, foldButton, folderName, icon, select, textArea } from '../../controls/index.js'
import type { MsgOf, View, ViewProps } from '../../core/index.js'
import { agentChoices, chosenAgent } from '../agents/choices.js'
import type { TaskSetup } from '../agents/setup.js'
import { budgetFields } from '../budgets/budget-fields.js'
import { programOf, shownSettings } from '../models/choice.js'
import type { handlers, Model } from './launch.js'

type Props = ViewProps<Model, MsgOf<typeof handlers>> & { readonly task: TaskSetup }

/** Marks a workflow's value in the list. No agent's name can begin with a space. */
const WORKFLOW = ' workflow:'

const PROMPT_HINT =
  'Sent exactly as written. Left blank, it is made from the description, plan and answers.'

const chosenWorkflow = ({ workflows, workflowName }: Model): WorkflowInfo | undefined =>
  workflows.find(({ name }) => name === workflowName)

export const runnerSelect = ({ model, task, send }: Props): View => {
  const onInput = (text: string): void =>
    text.startsWith(WORKFLOW)
      ? send({ type: 'ChoseWorkflow', name: text.slice(WORKFLOW.length) })
      : send({ type: 'ChoseAgent', name: text })
  const value = model.workflowName ? WORKFLOW + model.workflowName : chosenAgent(model, task)
  return select({ label: 'Agent or workflow', value, onInput }, [
    ...agentChoices(model.agents),
    ...model.workflows.map(({ name }) => ({ value: WORKFLOW + name, text: `${name} (workflow)` })),
  ])
}

export const optionsButton = ({ model, send }: Props): View =>
  foldButton('Options', model.optionsOpen, () => send({ type: 'ToggledOptions' }))

export const landCheckbox = ({ model, send }: Props): View =>
  checkbox('Land when done', model.lands, () => send({ type: 'ToggledLands' }))

const roleSelects = ({ model, send }: Props, { description, roles }: WorkflowInfo): View => {
  const selects = Object.entries({ ...roles, ...model.roleAgents }).map(([role, value]) => {
    const onInput = (agentName: string): void => send({ type: 'ChoseRole', role, agentName })
    return select({ label: `As ${role}`, value, onInput }, agentChoices(model.agents))
  })
  return html`<p class="hint">${description}</p>
    <div class="pair">${selects}</div>`
}

const note = (text: unknown): View => html`<p class="hint">${icon('alert')} ${text}</p>`

/** For a budget in dollars, where one of these providers never says what it has spent. */
export const costNote = (model: Model, providers: readonly (string | undefined)[]): View => {
  const silent = providers.flatMap((provider) => {
    const program = programOf(model, provider)
    return program
      ? program.can.cost
        ? []
        : program.label
      : provider === 'command'
        ? 'A command'
        : []
  })
  if (silent.length === 0) return nothing
  return html`<p class="note warning">
    ${icon('alert')}<span
      >${silent[0]} reports no cost, so a budget in dollars will not stop it. Limit its tokens or
      minutes.</span
    >
  </p>`
}

const providersToRun = ({ model, task }: Props): readonly (string | undefined)[] => {
  const providerOf = (name: string): string | undefined =>
    model.agents.find((it) => it.name === name)?.provider
  const [workflow, agentName] = [chosenWorkflow(model), chosenAgent(model, task)]
  return workflow
    ? Object.values({ ...workflow.roles, ...model.roleAgents }).map(providerOf)
    : [shownSettings(model, task, { agentName })?.provider ?? providerOf(agentName)]
}

/** The roles of a workflow, what could not be loaded or will not hold, and the options if they are open. */
export const launchDetails = (props: Props, { withPrompt }: { withPrompt: boolean }): View => {
  const { model, task, send } = props
  const workflow = chosenWorkflow(model)
  const agent = model.agents.find(({ name }) => name === chosenAgent(model, task))
  const prompt = { label: 'Prompt', placeholder: PROMPT_HINT, value: model.prompt }
  const options = html`${withPrompt ? textArea({ ...prompt, onInput: (text) => send({ type: 'TypedPrompt', text }) }) : nothing}
    <h3>Budget</h3>
    ${budgetFields(model.budget, task.budget, (budget) => send({ type: 'TypedBudget', budget }))}`
  const hasCostLimit = model.budget.maxCostUsd.trim() !== '' || task.budget.maxCostUsd !== null
  return html`${workflow ? roleSelects(props, workflow) : agent?.notes.map(note)}
  ${model.skippedAgents.length > 0 ? note(html`<a href="/agents">${plural(model.skippedAgents.length, 'agent file')} skipped</a>`) : nothing}
  ${model.skippedWorkflows.map(({ path, reason }) => note(`The workflow ${folderName(path)} is skipped, because ${reason}`))}
  ${model.optionsOpen ? options : nothing}
  ${hasCostLimit ? costNote(model, providersToRun(props)) : nothing}`
}
