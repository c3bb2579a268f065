import type { PhaseEvent } from '@baton/shared'
import type { HandoffFact } from '../handoffs/facts.js'
import type { NodeFact } from '../handoffs/nodes.js'
import { findHandoff } from '../handoffs/queries.js'
import type { Handoff } from '../handoffs/state.js'
import { findNewest, oldestFirst } from '../stream/stack.js'
import type { Entry } from '../stream/stream.js'
import { applyTable, type ByFact, type Tagged } from '../stream/tables.js'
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

type Marker = Omit<PhaseEvent, 'id'> & { readonly taskId: string }
type Note = Pick<Marker, 'type' | 'content' | 'metadata'>

const started = ({ agentName }: Handoff['record']): Note => ({
  type: 'agent_spawn',
  content: `${agentName} started`,
  metadata: { agentName },
})

const ended = ({ agentName, startedAt, outcome }: Handoff['record'], at: string): Note => {
  const durationMs = Math.max(0, Date.parse(at) - Date.parse(startedAt ?? at))
  return {
    type: 'agent_complete',
    content: `${agentName} ${outcome} after ${(durationMs / 1000).toFixed(1)} s`,
    metadata: { agentName, durationMs, failed: outcome === 'failed' },
  }
}

const marker =
  (describe: typeof ended) =>
  (task: WorkflowsState, { handoffIndex }: { handoffIndex: number }, { at }: Entry): Marker[] => {
    const { phaseIndex = null, record } = findHandoff(task, handoffIndex) ?? {}
    if (!record || phaseIndex === null) return []
    return [{ taskId: task.id, timestamp: at, handoffIndex, phaseIndex, ...describe(record, at) }]
  }

const markers: Partial<ByFact<WorkflowsState, HandoffFact | NodeFact, Marker[]>> = {
  HandoffOpened: marker(started),
  NodeStarted: marker(started),
  HandoffClosed: marker(ended),
  NodeStopped: marker(ended),
}

/** The activity that marks where a phase's handoffs begin and end. `task` includes the entries. */
export const handoffMarkers = (task: WorkflowsState, entries: readonly Entry<Tagged>[]): Marker[] =>
  entries.flatMap((entry) => applyTable(markers, task, entry) ?? [])
