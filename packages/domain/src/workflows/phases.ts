import type { PhaseEvent } from '@baton/shared'
import type { HandoffFact } from '../handoffs/facts.js'
import type { NodeFact } from '../handoffs/nodes.js'
import { findHandoff } from '../handoffs/queries.js'
import type { Handoff } from '../handoffs/state.js'
import { findNewest, oldestFirst } from '../stream/stack.js'
import type { Entry } from '../stream/stream.js'
import { applyTable, type ByFact } from '../stream/tables.js'
import type { Phase, WorkflowsState } from './state.js'

export const openPhases = ({ workflow }: WorkflowsState): readonly Phase[] =>
  (workflow?.steps ?? []).flatMap(({ phase }) => phase ?? [])

export const phasesOf = (task: WorkflowsState): readonly Phase[] =>
  [...oldestFirst(task.pastPhases), ...openPhases(task)].sort((a, b) => a.phaseIndex - b.phaseIndex)

export const findPhase = (task: WorkflowsState, index: number): Phase | null => {
  const isIt = ({ phaseIndex }: Phase): boolean => phaseIndex === index
  return openPhases(task).find(isIt) ?? findNewest(task.pastPhases, isIt)
}

type Marker = Omit<PhaseEvent, 'id'>

const marker =
  (
    describe: (
      record: Handoff['record'],
      at: string,
    ) => Pick<Marker, 'type' | 'content' | 'metadata'>,
  ) =>
  (
    task: WorkflowsState,
    { handoffIndex }: { handoffIndex: number },
    { at }: Entry,
  ): Marker | null => {
    const handoff = findHandoff(task, handoffIndex)
    if (!handoff || handoff.phaseIndex === null) return null
    const { phaseIndex, record } = handoff
    return { timestamp: at, handoffIndex, phaseIndex, ...describe(record, at) }
  }

const started = marker(({ agentName }) => ({
  type: 'agent_spawn',
  content: `${agentName} started`,
  metadata: { agentName },
}))

const ended = marker(({ agentName, startedAt, outcome }, at) => {
  const durationMs = Math.max(0, Date.parse(at) - Date.parse(startedAt ?? at))
  return {
    type: 'agent_complete',
    content: `${agentName} ${outcome} after ${(durationMs / 1000).toFixed(1)} s`,
    metadata: { agentName, durationMs, failed: outcome === 'failed' },
  }
})

const markers: Partial<ByFact<WorkflowsState, HandoffFact | NodeFact, Marker | null>> = {
  HandoffOpened: started,
  NodeStarted: started,
  HandoffClosed: ended,
  NodeStopped: ended,
}

/** The activity that marks where a phase's handoffs begin and end. `task` includes the entries. */
export const handoffMarkers = (
  task: WorkflowsState,
  entries: readonly Entry<{ readonly type: string }>[],
): readonly Marker[] => entries.flatMap((entry) => applyTable(markers, task, entry) ?? [])
