import type { Budget, Usage } from '@baton/shared'
import { addUsage, limits, mebibytes, plural, totalTokens } from '@baton/shared/internal'
import { unknownUsage, type TaskState } from '@baton/shared/internal'

const MINUTE_MS = 60_000

/** The limits in `change` replace those in `budget`; the others stay. */
export const raise = (budget: Budget, change: Partial<Budget>): Budget => ({
  maxHandoffs: change.maxHandoffs ?? budget.maxHandoffs,
  maxTokens: change.maxTokens ?? budget.maxTokens,
  maxCostUsd: change.maxCostUsd ?? budget.maxCostUsd,
  maxMinutes: change.maxMinutes ?? budget.maxMinutes,
})

export const maxHandoffs = ({ budget }: TaskState): number => budget.maxHandoffs ?? limits.handoffs

/** The agents' working time that is left, not counting turns that are running now. */
export const timeLeftMs = ({ budget, workedMs }: TaskState): number =>
  budget.maxMinutes === null ? Infinity : Math.ceil(budget.maxMinutes * MINUTE_MS) - workedMs

export const costLeftUsd = ({ budget, usage }: TaskState): number | null =>
  budget.maxCostUsd === null ? null : budget.maxCostUsd - (usage.costUsd ?? 0)

const reached = (what: string, field: keyof Budget): string =>
  `The task has reached its budget of ${what}. Raise ${field} to go on.`

export const recordFull = (state: TaskState): string | null =>
  state.recordedBytes >= limits.taskBytes
    ? `The task's prompts and outputs have reached the limit of ${mebibytes(limits.taskBytes)}. ` +
      'Go on in a new task.'
    : null

/** Why no turn may run, or null. `running` is the usage of a turn that has not ended yet. */
export const turnBarrier = (state: TaskState, running: Usage = unknownUsage): string | null => {
  const { maxTokens, maxCostUsd, maxMinutes } = state.budget
  const usage = addUsage(state.usage, running)
  if (maxTokens !== null && (totalTokens(usage) ?? 0) >= maxTokens)
    return reached(plural(maxTokens, 'token'), 'maxTokens')
  if (maxCostUsd !== null && (usage.costUsd ?? 0) >= maxCostUsd)
    return reached(`$${maxCostUsd}`, 'maxCostUsd')
  if (maxMinutes !== null && timeLeftMs(state) <= 0)
    return reached(plural(maxMinutes, 'minute'), 'maxMinutes')
  return recordFull(state)
}

export const handoffsSpent = (state: TaskState): string | null =>
  state.handoffCount - state.nodeCount >= maxHandoffs(state)
    ? reached(plural(maxHandoffs(state), 'handoff'), 'maxHandoffs')
    : null

/** Why no handoff may open, or null. */
export const handoffBarrier = (state: TaskState): string | null =>
  turnBarrier(state) ?? handoffsSpent(state)
