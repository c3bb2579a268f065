import { findNewest, oldestFirst } from '../stream/stack.js'
import type { Phase, WorkflowsState } from './state.js'

export const openPhases = ({ workflow }: WorkflowsState): readonly Phase[] =>
  (workflow?.steps ?? []).flatMap(({ phase }) => phase ?? [])

export const phasesOf = (task: WorkflowsState): readonly Phase[] =>
  [...oldestFirst(task.pastPhases), ...openPhases(task)].sort((a, b) => a.phaseIndex - b.phaseIndex)

export const findPhase = (task: WorkflowsState, index: number | null): Phase | null => {
  if (index === null) return null
  const isIt = ({ phaseIndex }: Phase): boolean => phaseIndex === index
  return openPhases(task).find(isIt) ?? findNewest(task.pastPhases, isIt)
}
