// The activity that comes from facts, and is stored together with them.
import type { PhaseEvent } from '@baton/shared'
import { messagesPlacedAfter } from '../chat/conversation.js'
import { paragraphs } from '../handoffs/prompts.js'
import { findHandoff, setbackOf } from '../handoffs/queries.js'
import type { Handoff } from '../handoffs/state.js'
import type { Entry } from '../stream/stream.js'
import { applyTable, type ByFact, type Tagged } from '../stream/tables.js'
import type { TaskState } from './evolve.js'
import type { Fact } from './facts.js'

type Marker = Omit<PhaseEvent, 'id'> & { readonly taskId: string }
type Note = Pick<Marker, 'type' | 'content' | 'metadata'>

const started = ({ agentName }: Handoff['record']): Note => ({
  type: 'agent_spawn',
  content: `${agentName} started`,
  metadata: { agentName },
})

const ended = (record: Handoff['record'], at: string): Note => {
  const { agentName, startedAt } = record
  const setback = setbackOf(record)
  const outcome = setback ?? record.outcome
  const durationMs = Math.max(0, Date.parse(at) - Date.parse(startedAt ?? at))
  return {
    type: 'agent_complete',
    content: `${agentName} ${setback ? `reported ${setback}` : outcome} after ${(durationMs / 1000).toFixed(1)} s`,
    metadata: { agentName, durationMs, outcome, failed: outcome === 'failed' },
  }
}

type AboutHandoff = { readonly handoffIndex: number }

const phaseMarker =
  (describe: typeof ended) =>
  (task: TaskState, { handoffIndex }: AboutHandoff, { at }: Entry): Marker[] => {
    const { phaseIndex = null, record } = findHandoff(task, handoffIndex) ?? {}
    if (!record || phaseIndex === null) return []
    return [{ taskId: task.id, timestamp: at, handoffIndex, phaseIndex, ...describe(record, at) }]
  }

/** The messages that the entry delivered, in the user's own words. */
const userMarker = (task: TaskState, { handoffIndex }: AboutHandoff, entry: Entry): Marker[] => {
  const texts = messagesPlacedAfter(task, entry.seq - 1)
    .filter(({ place }) => place === entry.seq)
    .map(({ text }) => text)
  const phaseIndex = findHandoff(task, handoffIndex)?.phaseIndex ?? null
  const note = { type: 'user', content: paragraphs(...texts), metadata: null }
  return [{ taskId: task.id, timestamp: entry.at, handoffIndex, phaseIndex, ...note }]
}

const markers: Partial<ByFact<TaskState, Fact, Marker[]>> = {
  HandoffOpened: phaseMarker(started),
  NodeStarted: phaseMarker(started),
  HandoffClosed: phaseMarker(ended),
  NodeStopped: phaseMarker(ended),
  SteerDelivered: userMarker,
  TurnQueued: (task, fact, entry) => (fact.reason === 'steer' ? userMarker(task, fact, entry) : []),
}

/**
 * The activity that marks where a phase's handoffs begin and end, and where the user steered an
 * agent. `task` includes the entries.
 */
export const handoffMarkers = (task: TaskState, entries: readonly Entry<Tagged>[]): Marker[] =>
  entries.flatMap((entry) => applyTable(markers, task, entry) ?? [])
