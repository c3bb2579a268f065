import { Plan, type Agent, type Budget } from '@baton/shared'
import { Count, list, nullable, Part, planEtag, withDefault } from '@baton/shared/internal'
import { changeBudget, type BudgetFact } from '../budgets/budgets.js'
import type { HandoffFact } from '../handoffs/facts.js'
import { failHandoff, handoffClosed, turnQueued } from '../handoffs/next-turn.js'
import { startConversation } from '../handoffs/opening.js'
import { brief, notices, paragraphs } from '../handoffs/prompts.js'
import { liveHandoffs } from '../handoffs/queries.js'
import type { HandoffsState } from '../handoffs/state.js'
import { isUnchanged } from '../stream/etag.js'
import { defineFact, type FactsOf } from '../stream/facts.js'
import { checked, prepend, unlessRefused, type Decision } from '../stream/refusal.js'
import type { Reducers } from '../stream/tables.js'
import type { TaskFact } from '../tasks/facts.js'
import { fitsInPrompt, statusAllows } from '../tasks/state.js'

export const planningFacts = {
  /** `handoffIndex` is the planner's, or null for a plan that the user wrote. `parts` proposes a split. */
  PlanSet: defineFact(
    { plan: Plan, handoffIndex: nullable(Count), parts: withDefault(list(Part), []) },
    {
      history: ({ plan, handoffIndex }) => [
        handoffIndex === null ? 'plan_edited' : 'planning_completed',
        { summary: plan.summary },
      ],
    },
  ),
}

export type PlanningFact = FactsOf<typeof planningFacts>

export const planningReducers: Reducers<HandoffsState, PlanningFact> = {
  // With a plan in place, the user's next message starts the task and does not go to the planner.
  PlanSet: (_, { plan }) => ({ plan, mainAgent: null, statusAtRest: { type: 'planned' } }),
}

export interface PlanRequest {
  readonly agent: Agent
  readonly budget?: Partial<Budget> | null
  /** Asks the planner to propose a split as well. */
  readonly toSplit?: boolean
}

export const planningRules = {
  Plan: (
    before: HandoffsState,
    { agent, budget = null, toSplit }: PlanRequest,
  ): Decision<HandoffFact | BudgetFact> => {
    const [task, budgetSet] = changeBudget(before, budget)
    const prompt = toSplit ? paragraphs(brief(task), notices.split) : null
    return checked([statusAllows(task, 'plan')], () =>
      prepend(budgetSet, startConversation(task, { role: 'planner', agent }, prompt)),
    )
  },

  SetPlan: (
    task: HandoffsState,
    { plan, ifMatch }: { plan: Plan; ifMatch?: string },
  ): Decision<PlanningFact> => {
    const checks = [
      statusAllows(task, 'plan'),
      isUnchanged('the plan', planEtag(task.plan), ifMatch),
      fitsInPrompt('The plan', JSON.stringify(plan)),
    ]
    return unlessRefused(checks, { type: 'PlanSet', plan, handoffIndex: null, parts: [] })
  },
}

/** Follows `advanceHandoffs`, which leaves a planner idle once it has submitted a plan or only replied. */
export const advancePlanning = (
  task: HandoffsState,
): readonly (PlanningFact | HandoffFact | TaskFact)[] => {
  const planner = liveHandoffs(task).find(({ role }) => role === 'planner')
  if (planner?.stage.type !== 'idle') return []
  const { index: handoffIndex, agent, intents, record } = planner
  const [intent] = intents
  if (intent?.type === 'plan')
    return [
      handoffClosed(planner, 'finished'),
      { type: 'PlanSet', plan: intent.plan, handoffIndex, parts: intent.parts },
      // Messages that were written during the planning still go to the planner.
      ...(task.queuedMessages.length + planner.steers.length > 0
        ? [{ type: 'AgentChosen', role: 'planner', agent } as const]
        : []),
    ]
  if (planner.stage.ending.type !== 'finished') return []
  return record.followUps.some(({ reason }) => reason === 'reminder')
    ? failHandoff(planner, `${agent.name} submitted no plan, even after a reminder.`)
    : [turnQueued(task, planner, 'reminder', notices.reminder)]
}
