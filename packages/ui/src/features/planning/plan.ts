import { Plan, type Task } from '@baton/shared'
import { nullable, planEtag, struct } from '@baton/shared/internal'
import * as t from 'io-ts'
import {
  call,
  changedMeanwhile,
  failAction,
  hasSucceeded,
  historyEventOf,
} from '../../core/index.js'
import { isStaleSave, rebase, startAction } from '../../core/index.js'
import type { Handlers, Receiver, Update } from '../../core/index.js'
import { nullIfBlank, parseBudget, type BudgetDraft } from '../budgets/budget-fields.js'
import { accessToSend, type Model as Access } from '../permissions/access.js'
import { loadTask } from '../tasks/live-task.js'
import { listToText, textToList } from './plan-text.js'

const PlanDraft = struct({
  summary: t.string,
  requirements: t.string,
  steps: t.string,
  acceptanceCriteria: t.string,
})
export type PlanDraft = t.TypeOf<typeof PlanDraft>

export interface Model extends Access {
  readonly plannerName: string
  readonly planDraft: PlanDraft | null
  /** The plan that the draft was made from. */
  readonly editedPlan: Plan | null
  /** True from a save that came too late until the newer plan is in the form. */
  readonly isPlanStale: boolean
  /** Only read here: it is typed beside Start, and holds for the planning too. */
  readonly budget: BudgetDraft
}

export const init = {
  plannerName: 'planner',
  planDraft: null,
  editedPlan: null,
  isPlanStale: false,
}

export const keptFields = {
  plannerName: t.string,
  planDraft: nullable(PlanDraft),
  editedPlan: nullable(Plan),
}

const toDraft = (plan: Plan | null): PlanDraft => ({
  summary: plan?.summary ?? '',
  requirements: listToText(plan?.requirements ?? []),
  steps: listToText(plan?.steps ?? []),
  acceptanceCriteria: listToText(plan?.acceptanceCriteria ?? []),
})

const fromDraft = (draft: PlanDraft, plan: Plan | null): Plan => ({
  summary: draft.summary,
  requirements: textToList(draft.requirements, plan?.requirements ?? []),
  steps: textToList(draft.steps, plan?.steps ?? []),
  acceptanceCriteria: textToList(draft.acceptanceCriteria, plan?.acceptanceCriteria ?? []),
  assignedAgent: plan?.assignedAgent ?? null,
})

const closed = { planDraft: null, editedPlan: null }

export const handlers = {
  ChosePlanner: (_, { name }: { name: string }) => [{ plannerName: name }, []],
  ClickedPlan: (model, _, task) => {
    const typed = parseBudget(model.budget)
    if (typed._tag === 'Left') return failAction(model, 'planTask', typed.left)
    const budget = nullIfBlank(typed.right)
    const body = {
      agentName: model.plannerName,
      ...(budget && { budget }),
      ...accessToSend(model, task),
    }
    return startAction(model, call('planTask', { params: { id: task.id }, body }))
  },
  ClickedEditPlan: (_model, _, { plan }) => [
    { planDraft: toDraft(plan), editedPlan: plan },
    [{ type: 'Focus', id: 'plan-summary' }],
  ],
  TypedPlan: ({ planDraft }, { field, text }: { field: keyof PlanDraft; text: string }) => [
    { planDraft: planDraft && { ...planDraft, [field]: text } },
    [],
  ],
  DiscardedPlan: () => [closed, []],
  SubmittedPlan: (model, _, { id }) => {
    if (!model.planDraft) return [{}, []]
    const [body, ifMatch] = [
      fromDraft(model.planDraft, model.editedPlan),
      planEtag(model.editedPlan),
    ]
    return startAction(model, call('putPlan', { params: { id }, body, ifMatch }))
  },
} satisfies Handlers<Model, Task>

export const receive: Receiver<Model> = (model, msg) => {
  if (hasSucceeded(model, msg, 'putPlan')) return [closed, []]
  if (isStaleSave(msg, 'putPlan')) return [{ isPlanStale: true }, [loadTask(model.id)]]
  // Events do not carry the plan, so a new plan means loading the task again.
  const eventType = historyEventOf(msg)?.eventType
  const hasNewPlan = eventType === 'planning_completed' || eventType === 'plan_edited'
  return [model, hasNewPlan ? [loadTask(model.id)] : []]
}

export const sync = (model: Model, { plan }: Task): Update<Partial<Model>> => {
  const { planDraft, editedPlan, isPlanStale } = model
  if (!isPlanStale || !planDraft || planEtag(plan) === planEtag(editedPlan)) return [{}, []]
  const { form, clashes } = rebase(toDraft(editedPlan), planDraft, toDraft(plan))
  const next = { ...model, planDraft: form, editedPlan: plan, isPlanStale: false }
  return failAction(next, 'putPlan', changedMeanwhile('the plan', clashes))
}
