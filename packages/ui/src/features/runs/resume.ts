import type { Task } from '@baton/shared'
import { call, failAction, startAction, type Handlers, type HasAction } from '../../core/index.js'
import {
  blankBudget,
  nullIfBlank,
  parseBudget,
  type BudgetDraft,
} from '../budgets/budget-fields.js'
import type { Settings } from '../models/choice.js'

export interface Model extends HasAction {
  /** The agent that the user chose to take over. Blank for the suggested one. */
  readonly takeoverAgent: string
  readonly budget: BudgetDraft
}

export const init = { takeoverAgent: '', budget: blankBudget }

export interface Resumed {
  /** Another agent to give the job to. */
  agentName: string | null
  choice?: Partial<Settings>
}

export const handlers = {
  ChoseTakeover: (_, { name }: { name: string }) => [{ takeoverAgent: name }, []],
  TypedBudget: (_, { budget }: { budget: BudgetDraft }) => [{ budget }, []],
  ClickedResume: (model, { agentName, choice }: Resumed, { id }) => {
    const budget = parseBudget(model.budget)
    if (budget._tag === 'Left') return failAction(model, 'resumeTask', budget.left)
    const body = { agentName, budget: nullIfBlank(budget.right), ...choice }
    return startAction(model, call('resumeTask', { params: { id }, body }))
  },
  ClickedComplete: (model, _, { id }) =>
    startAction(model, call('completeTask', { params: { id } })),
  ClickedRestart: (model, _, { id }) => startAction(model, call('restartTurn', { params: { id } })),
} satisfies Handlers<Model, Task>
