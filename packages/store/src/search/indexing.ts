// The search index follows the log, so that no write waits for it and old tasks get into it too.
// `passages` has the texts, and `passage_grams` finds them. A task's rows are deleted with it.
import { setImmediate } from 'node:timers/promises'
import { Fact, fold, gramsOf, passagesOf, type Passage } from '@baton/domain'
import { jsonOrNull, match, nullable } from '@baton/shared/internal'
import * as t from 'io-ts'
import { lastPosition } from '../log/reads.js'
import { select, selectValue, sql } from '../sql/query.js'
import type { Database, Dialect, Query, Table } from '../sql/query.js'

/** A passage's id is its row's position in the log times this, plus its number within the row. */
export const PASSAGES_PER_ROW = 256
/** A longer text is cut into pieces, which overlap so that no word is lost between two. */
const PIECE = { chars: 100_000, overlap: 1000 }
const COMMAND_CHARS = 4000
const BATCH = { positions: 5000, rows: 100, ms: 10 }

const passageTable: Table = {
  name: 'passages',
  columns: {
    id: 'bigint',
    task_id: 'text',
    kind: 'text',
    handoff_index: 'bigint',
    agent: 'text',
    at: 'text',
    text: 'text',
  },
}

const Row = t.type({
  position: t.number,
  task_id: t.string,
  kind: t.string,
  at: t.string,
  handoff_index: nullable(t.number),
  body: t.string,
})

const ToolCall = t.type({ content: t.string })

/** A fact of a stream that is no task has none, and nor has a damaged one. */
const passagesIn = ({
  kind,
  body,
  handoff_index: handoffIndex,
}: t.TypeOf<typeof Row>): readonly Passage[] => {
  const fact = kind === 'fact' && match(Fact, jsonOrNull(body))
  const call = kind === 'activity' && match(ToolCall, jsonOrNull(body))
  if (call) return [{ kind: 'command', handoffIndex, text: call.content.slice(0, COMMAND_CHARS) }]
  return fact ? passagesOf(fact).filter(({ text, agentName }) => text || agentName) : []
}

const piecesOf = (passage: Passage): readonly Passage[] =>
  Array.from({ length: Math.ceil(passage.text.length / PIECE.chars) || 1 }, (_, index) => ({
    ...passage,
    text: passage.text.slice(index * PIECE.chars, (index + 1) * PIECE.chars + PIECE.overlap),
  }))

/** The position up to which the log is indexed, and whether that is its end. */
function* readProgress(): Query<{ upTo: number; isDone: boolean }> {
  const upTo = (yield* selectValue(t.number, sql`SELECT position FROM baton.indexed`)) ?? 0
  return { upTo, isDone: (yield* lastPosition()) <= upTo }
}

/** It saves its progress with its rows, so a crash loses only this batch and two servers share the work. */
function* indexBatch(dialect: Dialect): Query<void> {
  const { upTo } = yield* readProgress()
  const end = Math.min(upTo + BATCH.positions, yield* lastPosition())
  const rows = yield* select(
    Row,
    sql`SELECT position, task_id, kind, at, handoff_index, body FROM baton.log
      WHERE position > ${upTo} AND position <= ${end}
        AND (kind = 'fact' OR body LIKE '{"type":"tool_call"%')
      ORDER BY position LIMIT ${BATCH.rows}`,
  )
  const deadline = performance.now() + BATCH.ms
  const found: (Passage & { id: number; row: (typeof rows)[number]; grams: readonly number[] })[] =
    []
  let reached = rows.length < BATCH.rows ? end : (rows.at(-1)?.position ?? end)
  for (const row of rows) {
    const pieces = passagesIn(row).flatMap(piecesOf).slice(0, PASSAGES_PER_ROW)
    for (const [index, piece] of pieces.entries()) {
      const grams = gramsOf(fold(piece.text).split(/\s+/))
      found.push({ ...piece, id: row.position * PASSAGES_PER_ROW + index, row, grams })
    }
    if (performance.now() < deadline) continue
    reached = row.position
    break
  }
  yield* dialect.insert(
    passageTable,
    found.map(({ id, row, kind, handoffIndex, agentName, text }) => [
      ...[id, row.task_id, kind, handoffIndex],
      ...[agentName ?? null, row.at, text],
    ]),
  )
  if (found.length > 0)
    yield dialect.addGrams(JSON.stringify(found.map(({ id, grams }) => [id, grams.join(' ')])))
  yield sql`UPDATE baton.indexed SET position = ${reached}`
}

/** See `Store.updateSearchIndex`. */
export const searchIndexer = (db: Database, closing: AbortSignal): (() => Promise<void>) => {
  let running: Promise<void> | null = null
  const catchUp = async (): Promise<void> => {
    while (!closing.aborted && !(await db.run(readProgress())).isDone) {
      await db.transaction(() => indexBatch(db.dialect))
      await setImmediate()
    }
  }
  return () =>
    (running ??= catchUp()
      .catch((error: unknown) => (closing.aborted ? undefined : Promise.reject(error)))
      .finally(() => (running = null)))
}
