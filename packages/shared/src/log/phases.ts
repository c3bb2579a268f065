import type { PhaseEvent } from '../records/events.js'
import type { Entry } from './fact.js'
import type { Phase } from './run-state.js'
import { findNewest, oldestFirst } from './stack.js'
import { findHandoff, type TaskState } from './state.js'

const openPhases = ({ workflow }: TaskState): readonly Phase[] =>
  (workflow?.steps ?? []).flatMap(({ phase }) => phase ?? [])

export const phasesOf = (state: TaskState): readonly Phase[] =>
  [...oldestFirst(state.pastPhases), ...openPhases(state)].sort(
    (a, b) => a.phaseIndex - b.phaseIndex,
  )

export const findPhase = (state: TaskState, index: number): Phase | null => {
  const isIt = ({ phaseIndex }: Phase): boolean => phaseIndex === index
  return openPhases(state).find(isIt) ?? findNewest(state.pastPhases, isIt)
}

/** The event that marks where a handoff in a phase begins or ends. `state` is at or after the fact. */
export const handoffMarker = (
  state: TaskState,
  { fact, at }: Entry,
): Omit<PhaseEvent, 'id'> | null => {
  const opens = fact.type === 'HandoffOpened' || fact.type === 'NodeStarted'
  if (!opens && fact.type !== 'HandoffClosed' && fact.type !== 'NodeStopped') return null
  const handoff = findHandoff(state, fact.handoffIndex)
  if (!handoff || handoff.phaseIndex === null) return null
  const { agentName, startedAt, outcome } = handoff.record
  const place = { timestamp: at, handoffIndex: handoff.index, phaseIndex: handoff.phaseIndex }
  if (opens)
    return {
      ...place,
      type: 'agent_spawn',
      content: `${agentName} started`,
      metadata: { agentName },
    }
  const durationMs = Math.max(0, Date.parse(at) - Date.parse(startedAt ?? at))
  const content = `${agentName} ${outcome} after ${(durationMs / 1000).toFixed(1)} s`
  return {
    ...place,
    type: 'agent_complete',
    content,
    metadata: { agentName, durationMs, failed: outcome === 'failed' },
  }
}
