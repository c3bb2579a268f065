// Turns rows of the log into the events that followers see.
import {
  findHandoff,
  findPhase,
  handoffIndexOf,
  isInternal,
  phaseIndexOf,
  toHistoryEvent,
  toRecord,
} from '@baton/domain'
import type { KnownStreamEvent } from '@baton/shared'
import type { LogRow, Store } from '@baton/store'
import * as E from 'fp-ts/lib/Either.js'
import type { Ports } from '../../ports/ports.js'
import { phaseData } from '../workflows/phase-data.js'

/** A row gives at most this many events. Each kind has a fixed offset, so all clients see the same ids. */
export const IDS_PER_ROW = 4

export type EventPorts = Ports<'store' | 'tasks'>

/**
 * A `task` or `handoff` event carries the value as it is when sent, not as it was at the row.
 * So a client that catches up never sees an older value than the one that it has loaded.
 * Without `detailed`, a fact gives only its `task` event.
 */
export const eventsOf = async (
  { store, tasks }: EventPorts,
  row: LogRow,
  detailed: boolean,
  readSummary: Store['readSummary'],
): Promise<readonly KnownStreamEvent[]> => {
  const { taskId } = row
  const id = row.position * IDS_PER_ROW
  if (row.kind === 'deleted') return [{ id, taskId, kind: 'deleted', data: {} }]
  if (row.kind === 'activity') return [{ id, taskId, kind: 'activity', data: row.event }]

  const { fact } = row.entry
  const events: KnownStreamEvent[] = []
  const visible = !isInternal(fact)
  const handoffIndex = visible ? handoffIndexOf(fact) : null
  const phaseIndex = phaseIndexOf(fact)
  const read = detailed && (handoffIndex ?? phaseIndex) !== null ? await tasks.read(taskId)() : null
  const state = read && E.isRight(read) ? read.right : null
  const handoff = state && findHandoff(state, handoffIndex)
  if (state && handoff) {
    const data = { handoffIndex: handoff.index, record: toRecord(handoff), seq: state.seq }
    events.push({ id, taskId, kind: 'handoff', data })
  }
  const history = detailed ? toHistoryEvent(row.entry) : null
  if (history) events.push({ id: id + 1, taskId, kind: 'history', data: history })
  const phase = state && findPhase(state, phaseIndex)
  if (phase)
    events.push({ id: id + 2, taskId, kind: 'phase', data: await phaseData(store, taskId, phase) })
  const summary = visible ? await readSummary(taskId) : null
  if (summary) events.push({ id: id + 3, taskId, kind: 'task', data: summary })
  return events
}
