// Turns rows of the log into the events that followers see.
import type { KnownStreamEvent } from '@baton/shared'
import { findHandoff, findPhase, toHistoryEvent, toRecord, type Fact } from '@baton/shared/internal'
import type { LogRow } from '@baton/store'
import * as E from 'fp-ts/lib/Either.js'
import type { Services } from '../runtime/services.js'
import { phaseData } from '../workflows/phase-data.js'

/** A row gives up to this many events. Each has a fixed place, so its id is the same for all. */
export const IDS_PER_ROW = 4

/** Facts that change neither a task's summary nor a handoff's record. */
const unseen: readonly Fact['type'][] = [
  'SessionNoted',
  'StopRequested',
  'AgentChosen',
  'TaskSettled',
  'AnswersSubmitted',
]

/** A `task` or `handoff` event carries the value as it is when sent, so a view never goes back. */
export const eventsOf = async (
  { store, tasks }: Services,
  row: LogRow,
  detailed: boolean,
): Promise<readonly KnownStreamEvent[]> => {
  const { taskId } = row
  const id = row.position * IDS_PER_ROW
  if (row.kind === 'deleted') return [{ id, taskId, kind: 'deleted', data: {} }]
  if (row.kind === 'activity') return [{ id, taskId, kind: 'activity', data: row.event }]

  const { fact } = row.entry
  const events: KnownStreamEvent[] = []
  const visible = !unseen.includes(fact.type)
  const handoffIndex =
    visible && 'handoffIndex' in fact && fact.type !== 'PlanSet' ? fact.handoffIndex : null
  const phaseIndex = 'phaseIndex' in fact ? fact.phaseIndex : null
  const read =
    detailed && (handoffIndex !== null || phaseIndex !== null) ? await tasks.read(taskId) : null
  const state = read && E.isRight(read) ? read.right : null

  const handoff = state && handoffIndex !== null ? findHandoff(state, handoffIndex) : null
  if (state && handoff) {
    const data = { handoffIndex: handoff.index, record: toRecord(handoff), seq: state.seq }
    events.push({ id, taskId, kind: 'handoff', data })
  }
  const history = detailed ? toHistoryEvent(row.entry) : null
  if (history) events.push({ id: id + 1, taskId, kind: 'history', data: history })
  const phase = state && phaseIndex !== null ? findPhase(state, phaseIndex) : null
  if (phase)
    events.push({ id: id + 2, taskId, kind: 'phase', data: await phaseData(store, taskId, phase) })
  const summary = visible ? await store.readSummary(taskId) : null
  if (summary) events.push({ id: id + 3, taskId, kind: 'task', data: summary })
  return events
}
