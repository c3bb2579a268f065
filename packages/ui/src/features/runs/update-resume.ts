import type { Task } from '@baton/shared'
import { failAction, startAction, type HasAction } from '../../core/action.js'
import { call, type Update } from '../../core/update.js'
import { blankBudget, nullIfBlank, parseBudget, type BudgetDraft } from '../budgets/draft.js'

export interface Model extends HasAction {
  /** The agent that the user chose to take over. Blank for the suggested one. */
  readonly takeoverAgent: string
  readonly budget: BudgetDraft
}

export type Msg =
  | { readonly type: 'ChoseTakeover'; readonly name: string }
  | { readonly type: 'TypedBudget'; readonly budget: BudgetDraft }
  | { readonly type: 'ClickedResume'; readonly agentName: string | null }
  | { readonly type: 'ClickedComplete' | 'ClickedRestart' }

export const init = { takeoverAgent: '', budget: blankBudget }

export const update = (model: Model, msg: Msg, { id }: Task): Update<Model> => {
  const params = { id }
  switch (msg.type) {
    case 'ChoseTakeover':
      return [{ ...model, takeoverAgent: msg.name }, []]
    case 'TypedBudget':
      return [{ ...model, budget: msg.budget }, []]
    case 'ClickedResume': {
      const budget = parseBudget(model.budget)
      if (budget._tag === 'Left') return failAction(model, 'resumeTask', budget.left)
      const body = { agentName: msg.agentName, budget: nullIfBlank(budget.right) }
      return startAction(model, call('resumeTask', { params, body }))
    }
    case 'ClickedComplete':
      return startAction(model, call('completeTask', { params }))
    case 'ClickedRestart':
      return startAction(model, call('restartTurn', { params }))
  }
}
