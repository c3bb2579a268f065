// Rows of the log, as every database holds them.
import type { PhaseEvent } from '@baton/shared'
import { decodeJson, Fact, nullable } from '@baton/shared/internal'
import * as E from 'fp-ts/lib/Either.js'
import * as t from 'io-ts'
import type { LogRow, NewActivity, StreamEntry } from './store.js'

export const whole = <A>(result: E.Either<string, A>): A => {
  if (E.isLeft(result)) throw new Error(`The store holds a damaged row: ${result.left}`)
  return result.right
}

export const storedJson = <A>(codec: t.Decoder<unknown, A>, text: string): A =>
  whole(decodeJson(codec, text))

/** A page ends early past this size, since one row alone can hold 16 MiB. */
export const PAGE_CHARS = 4 * 1024 * 1024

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

export const COLUMNS = 'position, task_id, kind, at, seq, handoff_index, phase_index, body'

const ActivityBody = t.type({
  type: t.string,
  content: t.string,
  metadata: nullable(t.UnknownRecord),
})

export const bodyOf = ({ type, content, metadata }: NewActivity): string =>
  JSON.stringify({ type, content, metadata })

export const toEntry = <F>(codec: t.Decoder<unknown, F>, row: Row): StreamEntry<F> => ({
  seq: row.seq ?? 0,
  at: row.at,
  fact: storedJson(codec, row.body),
})

export const toEvent = (row: Row): PhaseEvent => {
  const { type, content, metadata } = storedJson(ActivityBody, row.body)
  const extra = row.raw === null ? metadata : { ...metadata, raw: row.raw }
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

export const toLogRow = (row: Row): LogRow => {
  const place = { position: row.position, taskId: row.task_id }
  if (row.kind === 'fact') return { ...place, kind: 'fact', entry: toEntry(Fact, row) }
  if (row.kind === 'activity') return { ...place, kind: 'activity', event: toEvent(row) }
  return { ...place, kind: 'deleted' }
}

/** SQL folds case by its own rules, so both sides of a search are folded here. */
export const fold = (text: string): string => text.normalize('NFC').toLowerCase()
