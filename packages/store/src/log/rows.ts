// The log's table, and how facts and activity are written to it and read back.
import type { PhaseEvent } from '@baton/shared'
import { decodeJson, nullable } from '@baton/shared/internal'
import * as t from 'io-ts'
import type { NewActivity, StreamEntry } from '../api/store.js'
import type { Dialect, Table } from '../sql/database.js'
import { orDamaged } from '../sql/query.js'

/** `task_id` holds the id of any stream. `kind` is 'fact', 'activity' or 'deleted'. */
export const logTable: Table = {
  name: 'log',
  columns: {
    position: 'bigint',
    task_id: 'text',
    kind: 'text',
    at: 'text',
    seq: 'bigint',
    handoff_index: 'bigint',
    phase_index: 'bigint',
    body: 'text',
    raw: 'text',
  },
}

export const Row = t.type({
  position: t.number,
  task_id: t.string,
  kind: t.string,
  at: t.string,
  seq: nullable(t.number),
  handoff_index: nullable(t.number),
  phase_index: nullable(t.number),
  body: t.string,
  raw: nullable(t.string),
})
export type Row = t.TypeOf<typeof Row>

const ActivityBody = t.type({
  type: t.string,
  content: t.string,
  metadata: nullable(t.UnknownRecord),
})

export const factRow = (position: number, streamId: string, entry: StreamEntry): Row => ({
  position,
  task_id: streamId,
  kind: 'fact',
  at: entry.at,
  seq: entry.seq,
  handoff_index: null,
  phase_index: null,
  body: JSON.stringify(entry.fact),
  raw: null,
})

export const activityRow = (dialect: Dialect, position: number, event: NewActivity): Row => {
  const { type, content, metadata, raw = null } = event
  return {
    position,
    task_id: event.taskId,
    kind: 'activity',
    at: event.timestamp,
    seq: null,
    handoff_index: event.handoffIndex,
    phase_index: event.phaseIndex,
    body: JSON.stringify({ type, content, metadata }),
    raw: raw !== null && dialect.storesRawAsJson ? JSON.stringify(raw) : raw,
  }
}

export const toEntry = <F>(codec: t.Decoder<unknown, F>, row: Row): StreamEntry<F> => ({
  seq: row.seq ?? 0,
  at: row.at,
  fact: orDamaged(decodeJson(codec, row.body)),
})

export const toEvent = (dialect: Dialect, row: Row): PhaseEvent => {
  const { type, content, metadata } = orDamaged(decodeJson(ActivityBody, row.body))
  const raw =
    row.raw && dialect.storesRawAsJson ? orDamaged(decodeJson(t.string, row.raw)) : row.raw
  const extra = raw === null ? metadata : { ...metadata, raw }
  return {
    id: row.position,
    type,
    timestamp: row.at,
    content,
    ...(extra && { metadata: extra }),
    handoffIndex: row.handoff_index,
    phaseIndex: row.phase_index,
  }
}
