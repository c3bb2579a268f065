import type { Plan, Task } from '@baton/shared'
import { call, hasSucceeded, historyEventOf, startAction } from '../../core/index.js'
import type { Handlers, MsgOf, RuntimeMsg, Update } from '../../core/index.js'
import { loadTask, type TaskModel } from '../tasks/live-task.js'

/** A plan being edited. Each list is a text with one item a line. */
export type PlanDraft = Readonly<Record<Exclude<keyof Plan, 'assignedAgent'>, string>>

export interface Model extends TaskModel {
  readonly plannerName: string
  readonly planDraft: PlanDraft | null
}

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

export const handlers = {
  ChosePlanner: (_, { name }: { name: string }) => [{ plannerName: name }, []],
  ClickedPlan: (model, _, { id }) =>
    startAction(
      model,
      call('planTask', { params: { id }, body: { agentName: model.plannerName } }),
    ),
  ClickedEditPlan: (_model, _, { plan }) => [
    { planDraft: toDraft(plan) },
    [{ type: 'Focus', id: 'plan-summary' }],
  ],
  TypedPlan: ({ planDraft }, { field, text }: { field: keyof PlanDraft; text: string }) => [
    { planDraft: planDraft && { ...planDraft, [field]: text } },
    [],
  ],
  DiscardedPlan: () => [{ planDraft: null }, []],
  SubmittedPlan: (model, _, { id, plan }) => {
    const body = model.planDraft && fromDraft(model.planDraft, plan?.assignedAgent ?? null)
    return body ? startAction(model, call('putPlan', { params: { id }, body })) : [model, []]
  },
} satisfies Handlers<Model, Task>

export type Msg = MsgOf<typeof handlers>

export const receive = (model: Model, msg: RuntimeMsg): Update<Model> => {
  if (hasSucceeded(model, msg, 'putPlan')) return [{ ...model, planDraft: null }, []]
  // Events do not carry the plan, so a new plan means loading the task again.
  const eventType = historyEventOf(msg)?.eventType
  const hasNewPlan = eventType === 'planning_completed' || eventType === 'plan_edited'
  return [model, hasNewPlan ? [loadTask(model.id)] : []]
}
