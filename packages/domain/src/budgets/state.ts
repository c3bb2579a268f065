import { Budget, type Usage } from '@baton/shared'
import { unknownUsage } from '@baton/shared/internal'
import { defineFact, type FactsOf } from '../stream/facts.js'
import type { Reducers } from '../stream/tables.js'
import type { TaskCreated } from '../tasks/facts.js'

export const budgetFacts = {
  BudgetSet: defineFact({ budget: Budget }, { history: ({ budget }) => ['budget_set', budget] }),
}

export type BudgetFact = FactsOf<typeof budgetFacts>

/** A task's budget, and what its turns that have ended have spent. */
export interface BudgetsState {
  readonly budget: Budget
  readonly usage: Usage
  /** True when some turn reported no cost. */
  readonly costIncomplete: boolean
  readonly workedMs: number
  readonly handoffsUsed: number
  /** The size of its prompts and outputs, as the API gives them. */
  readonly recordedBytes: number
}

export const initialBudgets = ({ budget }: TaskCreated): BudgetsState => ({
  budget,
  usage: unknownUsage,
  costIncomplete: false,
  workedMs: 0,
  handoffsUsed: 0,
  recordedBytes: 0,
})

export const budgetReducers: Reducers<BudgetsState, BudgetFact> = {
  BudgetSet: (_, { budget }) => ({ budget }),
}
