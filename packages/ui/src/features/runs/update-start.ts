import type { Task, WorkflowInfo } from '@baton/shared'
import { failAction, hasSucceeded, startAction } from '../../core/action.js'
import { successOf } from '../../core/remote.js'
import { call, isReply, type RuntimeMsg, type Update } from '../../core/update.js'
import { chosenAgent, type AgentList } from '../agents/choices.js'
import { blankBudget, nullIfBlank, parseBudget, type BudgetDraft } from '../budgets/draft.js'
import type { PlanDraft } from '../planning/update.js'
import type { TaskModel } from '../tasks/live-task.js'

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
  /** Only budget here: a task cannot start while its plan has unsaved edits. */
  readonly planDraft: PlanDraft | null
}

export type Msg =
  | { readonly type: 'ChoseAgent' | 'ChoseWorkflow'; readonly name: string }
  | { readonly type: 'ChoseRole'; readonly role: string; readonly agentName: string }
  | { readonly type: 'TypedPrompt'; readonly text: string }
  | { readonly type: 'TypedBudget'; readonly budget: BudgetDraft }
  | { readonly type: 'ToggledOptions' | 'ToggledUnattended' | 'ClickedStart' }

const noOptions = { optionsOpen: false, prompt: '', budget: blankBudget, unattended: false }

export const init = { workflows: [], workflowName: '', roleAgents: {}, ...noOptions }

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

export const update = (model: Model, msg: Msg, task: Task): Update<Model> => {
  switch (msg.type) {
    case 'ChoseAgent':
      return [{ ...model, agentName: msg.name, workflowName: '', roleAgents: {} }, []]
    case 'ChoseWorkflow':
      return [{ ...model, agentName: '', workflowName: msg.name, roleAgents: {} }, []]
    case 'ChoseRole':
      return [{ ...model, roleAgents: { ...model.roleAgents, [msg.role]: msg.agentName } }, []]
    case 'TypedPrompt':
      return [{ ...model, prompt: msg.text }, []]
    case 'TypedBudget':
      return [{ ...model, budget: msg.budget }, []]
    case 'ToggledOptions':
      return [{ ...model, optionsOpen: !model.optionsOpen }, []]
    case 'ToggledUnattended':
      return [{ ...model, unattended: !model.unattended }, []]
    case 'ClickedStart':
      return start(model, task)
  }
}

export const receive = (model: Model, msg: RuntimeMsg): Update<Model> => {
  if (isReply(msg, 'listWorkflows'))
    return [{ ...model, workflows: successOf(msg.result)?.items ?? model.workflows }, []]
  return [hasSucceeded(model, msg, 'startTask') ? { ...model, ...noOptions } : model, []]
}
