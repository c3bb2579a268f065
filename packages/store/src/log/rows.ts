// The log's table, and how facts and activity are written to it and read back.
import type { Entry } from '@baton/domain'
import type { PhaseEvent } from '@baton/shared'
import { decodeJson, nullable } from '@baton/shared/internal'
import * as t from 'io-ts'
import type { NewActivity } from '../api/store.js'
import { orDamaged, type Dialect, type Table, type TableRow } from '../sql/query.js'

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

export const factRow = (position: number, streamId: string, entry: Entry): TableRow => {
  const body = JSON.stringify(entry.fact)
  return [position, streamId, 'fact', entry.at, entry.seq, null, null, body, null]
}

export const activityRow = (dialect: Dialect, position: number, event: NewActivity): TableRow => {
  const { taskId, timestamp, handoffIndex, phaseIndex, type, content, metadata } = event
  const body = JSON.stringify({ type, content, metadata })
  const raw = (dialect.storesRawAsJson ? JSON.stringify(event.raw) : event.raw) ?? null
  return [position, taskId, 'activity', timestamp, null, handoffIndex, phaseIndex, body, raw]
}

export const toEntry = <F>(codec: t.Decoder<unknown, F>, row: Row): Entry<F> => ({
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
