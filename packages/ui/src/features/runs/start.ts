import type { Task, WorkflowInfo } from '@baton/shared'
import { call, failAction, hasSucceeded, startAction, successOf } from '../../core/index.js'
import type { Handlers, Receiver, Update } from '../../core/index.js'
import { chosenAgent } from '../agents/choices.js'
import {
  blankBudget,
  nullIfBlank,
  parseBudget,
  type BudgetDraft,
} from '../budgets/budget-fields.js'
import { choiceToSend, type Model as Picks } from '../models/choice.js'
import { accessToSend, type Model as Access } from '../permissions/access.js'
import type { PlanDraft } from '../planning/plan.js'

export interface Model extends Access, Picks {
  readonly workflows: readonly WorkflowInfo[]
  /** The workflow that Start runs. Blank when it runs a single agent. */
  readonly workflowName: string
  /** The agents that the user chose for that workflow's roles. */
  readonly roleAgents: Readonly<Record<string, string>>
  readonly optionsOpen: boolean
  readonly prompt: string
  readonly budget: BudgetDraft
  /** Only read here: a task cannot start while its plan has unsaved edits. */
  readonly planDraft: PlanDraft | null
}

const noChoice = { agentName: '', workflowName: '', roleAgents: {} }
const noOptions = { optionsOpen: false, prompt: '', budget: blankBudget }

export const init = { workflows: [], ...noChoice, ...noOptions }

const start = (model: Model, task: Task): Update<Model> => {
  if (model.planDraft)
    return failAction(model, 'startTask', 'Save or discard the plan that you are editing first.')
  const budget = parseBudget(model.budget)
  if (budget._tag === 'Left') return failAction(model, 'startTask', budget.left)
  const agentName = chosenAgent(model, task)
  const body = {
    ...(model.workflowName
      ? { workflow: model.workflowName, agents: model.roleAgents }
      : { agentName, ...choiceToSend(model, task, { agentName }) }),
    expand: true,
    prompt: model.prompt.trim() ? model.prompt : null,
    budget: nullIfBlank(budget.right),
    unattended: task.unattended,
    ...accessToSend(model, task),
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
  ClickedStart: (model, _, task) => start(model, task),
} satisfies Handlers<Model, Task>

export const receive: Receiver<Model> = (model, msg) => {
  if (hasSucceeded(model, msg, 'startTask')) return [noOptions, []]
  return [{ workflows: successOf(msg, 'listWorkflows')?.items ?? model.workflows }, []]
}
