// Starts a task that exists, for the first time or afresh.
import type { Task } from '@baton/shared'
import { allows, laneOf } from '@baton/shared/internal'
import { call, failAction, hasSucceeded, startAction } from '../../core/index.js'
import type { Handlers, Receiver } from '../../core/index.js'
import { blankBudget, isBlankBudget } from '../budgets/budget-fields.js'
import type { PlanDraft } from '../planning/plan.js'
import type { TaskModel } from '../tasks/live-task.js'
import * as Launch from './launch.js'

export const START_FORM = 'start-form'

export interface Model extends Launch.Model, TaskModel {
  /** Whether the form is open on a task that has run before. */
  readonly startsAfresh: boolean
  /** Only read here: a task cannot start while its plan has unsaved edits. */
  readonly planDraft: PlanDraft | null
}

export const init = { startsAfresh: false }

const closed = { ...init, ...Launch.noChoice, ...Launch.noOptions }

export const isFirstStart = ({ status }: Task): boolean => laneOf(status) === 'ready'

export const showsStart = (model: Model, task: Task): boolean =>
  isFirstStart(task) || (model.startsAfresh && allows(task, 'start'))

/**
 * Says what the user has chosen in the form that `button` would pass over, or null. A first message
 * takes the agent and the budget.
 */
export const findUnusedChoice = (model: Model, task: Task, button: string): string | null => {
  const isAfresh = !isFirstStart(task)
  const unused = [
    model.workflowName && 'workflow',
    isAfresh && model.agentName && 'agent',
    model.prompt.trim() && 'prompt',
    model.lands && 'landing',
    isAfresh && !isBlankBudget(model.budget) && 'budget',
  ].filter(Boolean)
  if (!showsStart(model, task) || unused.length === 0) return null
  const way = isAfresh ? 'Start afresh, or discard that form' : 'Choose Start, or clear that'
  return `${button} would not use the ${unused.join(' and ')} that you chose for the start. ${way}.`
}

export const handlers = {
  ClickedStartAfresh: () => [{ startsAfresh: true }, [{ type: 'Reveal', id: START_FORM }]],
  DiscardedStart: () => [closed, []],
  ClickedStart: (model, _, task) => {
    if (model.planDraft)
      return failAction(model, 'startTask', 'Save or discard the plan that you are editing first.')
    const body = Launch.startBody(model, task)
    return body._tag === 'Left'
      ? failAction(model, 'startTask', body.left)
      : startAction(model, call('startTask', { params: { id: task.id }, body: body.right }))
  },
} satisfies Handlers<Model, Task>

export const receive: Receiver<Model> = (model, msg) => {
  if (hasSucceeded(model, msg, 'startTask')) return [closed, []]
  return [hasSucceeded(model, msg, 'planTask') ? { budget: blankBudget } : {}, []]
}
