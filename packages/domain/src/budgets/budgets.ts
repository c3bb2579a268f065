// What a task may spend, what it has spent, and which limit holds it back.
import { Budget, type Status, type Usage } from '@baton/shared'
import {
  addUsage,
  limits,
  mebibytes,
  plural,
  totalTokens,
  unknownUsage,
  waiting,
} from '@baton/shared/internal'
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

const MINUTE_MS = 60_000

/** Applies the limits that a request names, and keeps the others. Gives the new state and its fact. */
export const changeBudget = <State extends BudgetsState>(
  task: State,
  change: Partial<Budget> | null,
): readonly [State, readonly BudgetFact[]] => {
  if (!change) return [task, []]
  const budget = {
    maxHandoffs: change.maxHandoffs ?? task.budget.maxHandoffs,
    maxTokens: change.maxTokens ?? task.budget.maxTokens,
    maxCostUsd: change.maxCostUsd ?? task.budget.maxCostUsd,
    maxMinutes: change.maxMinutes ?? task.budget.maxMinutes,
  }
  return [{ ...task, budget }, [{ type: 'BudgetSet', budget }]]
}

export const maxHandoffs = ({ budget }: BudgetsState): number =>
  budget.maxHandoffs ?? limits.handoffs

export const costLeftUsd = ({ budget, usage }: BudgetsState): number | null =>
  budget.maxCostUsd === null ? null : budget.maxCostUsd - (usage.costUsd ?? 0)

const timeLeftMs = ({ budget, workedMs }: BudgetsState): number =>
  budget.maxMinutes === null ? Infinity : Math.ceil(budget.maxMinutes * MINUTE_MS) - workedMs

/**
 * When the turns that have been running since these times will together have used up the minutes.
 * Four turns that start at once use up a budget of 8 minutes in 2.
 */
export const timeRunsOutAtMs = (task: BudgetsState, runningSince: readonly string[]): number =>
  Math.ceil(
    runningSince.reduce((sum, since) => sum + Date.parse(since), timeLeftMs(task)) /
      runningSince.length,
  )

// Each function below gives the limit that has been reached, as a sentence for the user, or null.

const reached = (what: string): string =>
  `The task has reached its budget of ${what}. Raise it to go on.`

export const limitOnSize = ({ recordedBytes }: BudgetsState): string | null =>
  recordedBytes >= limits.taskBytes
    ? `The task's prompts and outputs have reached the limit of ${mebibytes(limits.taskBytes)}. ` +
      'Go on in a new task.'
    : null

export const limitOnHandoffCount = (task: BudgetsState): string | null =>
  task.handoffsUsed >= maxHandoffs(task) ? reached(plural(maxHandoffs(task), 'handoff')) : null

/** Why no turn may run. `running` is the usage of the turns that have not ended yet. */
export const limitOnTurns = (task: BudgetsState, running: Usage = unknownUsage): string | null => {
  const { maxTokens, maxCostUsd, maxMinutes } = task.budget
  const usage = addUsage(task.usage, running)
  if (maxTokens !== null && (totalTokens(usage) ?? 0) >= maxTokens)
    return reached(plural(maxTokens, 'token'))
  if (maxCostUsd !== null && (usage.costUsd ?? 0) >= maxCostUsd) return reached(`$${maxCostUsd}`)
  if (maxMinutes !== null && timeLeftMs(task) <= 0) return reached(plural(maxMinutes, 'minute'))
  return limitOnSize(task)
}

/** Why no handoff may open. */
export const limitOnHandoffs = (task: BudgetsState): string | null =>
  limitOnTurns(task) ?? limitOnHandoffCount(task)

export const waitForBudget = (limit: string | null): Status | null =>
  limit === null ? null : waiting('budget', limit)
