import type { Plan, Task } from '@baton/shared'
import { hasSucceeded, startAction } from '../../core/action.js'
import { call, historyEventOf, type RuntimeMsg, type Update } from '../../core/update.js'
import { loadTask, type TaskModel } from '../tasks/live-task.js'

/** A plan being edited. Each list is a text with one item a line. */
export type PlanDraft = Readonly<Record<Exclude<keyof Plan, 'assignedAgent'>, string>>

export interface Model extends TaskModel {
  readonly plannerName: string
  readonly planDraft: PlanDraft | null
}

export type Msg =
  | { readonly type: 'ChosePlanner'; readonly name: string }
  | { readonly type: 'TypedPlan'; readonly field: keyof PlanDraft; readonly text: string }
  | { readonly type: 'ClickedPlan' | 'ClickedEditPlan' | 'SubmittedPlan' | 'DiscardedPlan' }

export const init = { plannerName: 'planner', planDraft: null }

const asLines = (items: readonly string[] = []): string =>
  items.map((item) => item.replace(/\s*\n\s*/g, ' ')).join('\n')

const toDraft = (plan: Plan | null): PlanDraft => ({
  summary: plan?.summary ?? '',
  requirements: asLines(plan?.requirements),
  steps: asLines(plan?.steps),
  acceptanceCriteria: asLines(plan?.acceptanceCriteria),
})

/** Removes typed bullets and numbers, because the page draws its own. */
const asItems = (text: string): readonly string[] =>
  text
    .split('\n')
    .map((line) => line.replace(/^\s*([-*•]|\d+[.)])\s+/, '').trim())
    .filter(Boolean)

const fromDraft = (draft: PlanDraft, assignedAgent: string | null): Plan => ({
  summary: draft.summary,
  requirements: asItems(draft.requirements),
  steps: asItems(draft.steps),
  acceptanceCriteria: asItems(draft.acceptanceCriteria),
  assignedAgent,
})

export const update = (model: Model, msg: Msg, { id, plan }: Task): Update<Model> => {
  const params = { id }
  const { planDraft } = model
  switch (msg.type) {
    case 'ChosePlanner':
      return [{ ...model, plannerName: msg.name }, []]
    case 'ClickedPlan':
      return startAction(
        model,
        call('planTask', { params, body: { agentName: model.plannerName } }),
      )
    case 'ClickedEditPlan':
      return [{ ...model, planDraft: toDraft(plan) }, [{ type: 'Focus', id: 'plan-summary' }]]
    case 'TypedPlan':
      return [{ ...model, planDraft: planDraft && { ...planDraft, [msg.field]: msg.text } }, []]
    case 'DiscardedPlan':
      return [{ ...model, planDraft: null }, []]
    case 'SubmittedPlan': {
      const body = planDraft && fromDraft(planDraft, plan?.assignedAgent ?? null)
      return body ? startAction(model, call('putPlan', { params, body })) : [model, []]
    }
  }
}

export const receive = (model: Model, msg: RuntimeMsg): Update<Model> => {
  if (hasSucceeded(model, msg, 'putPlan')) return [{ ...model, planDraft: null }, []]
  // Events do not carry the plan, so a new plan means loading the task again.
  const eventType = historyEventOf(msg)?.eventType
  const hasNewPlan = eventType === 'planning_completed' || eventType === 'plan_edited'
  return [model, hasNewPlan ? [loadTask(model.id)] : []]
}
