import type { Page, PhaseEvent } from '@baton/shared'
import { limits, nullable } from '@baton/shared/internal'
import * as t from 'io-ts'
import type { ActivityQuery, Commit, LogQuery, LogRow, NewActivity, StreamEntry } from '../store.js'
import { bodyOf, COLUMNS, PAGE_CHARS, Row, toEntry, toEvent, toLogRow } from '../rows.js'
import type { Database } from './database.js'

const Highest = t.type({ value: nullable(t.number) })

const takePage = (rows: Iterable<Row>, limit: number): { page: Row[]; more: boolean } => {
  const page: Row[] = []
  let chars = 0
  for (const row of rows) {
    if (page.length === limit || chars > PAGE_CHARS) return { page, more: true }
    page.push(row)
    chars += row.body.length + (row.raw?.length ?? 0)
  }
  return { page, more: false }
}

export const lastSeq = (db: Database, taskId: string): number =>
  db.first(Highest, "SELECT max(seq) AS value FROM log WHERE kind = 'fact' AND task_id = ?", taskId)
    ?.value ?? 0

export const lastPosition = (db: Database): number =>
  db.first(Highest, 'SELECT max(position) AS value FROM log')?.value ?? 0

/** Gives the fact's position. */
export const insertFact = (db: Database, taskId: string, { seq, at, fact }: StreamEntry): number =>
  db.run(
    "INSERT INTO log (task_id, kind, at, seq, body) VALUES (?, 'fact', ?, ?, ?)",
    taskId,
    at,
    seq,
    JSON.stringify(fact),
  )

export const readFacts = <F>(
  codec: t.Decoder<unknown, F>,
  db: Database,
  taskId: string,
  after = 0,
  limit = -1,
): readonly StreamEntry<F>[] => {
  const sql = `SELECT ${COLUMNS} FROM log
    WHERE kind = 'fact' AND task_id = ? AND seq > ? ORDER BY seq LIMIT ?`
  return Array.from(db.rows(Row, sql, taskId, after, limit), (row) => toEntry(codec, row))
}

const ROWS_AT_ONCE = 50

const activityInsert = (rows: number): string =>
  `INSERT INTO log (task_id, kind, at, handoff_index, phase_index, body, raw)
   VALUES ${Array(rows).fill("(?, 'activity', ?, ?, ?, ?, ?)").join()}`

const [insertOne, insertMany] = [activityInsert(1), activityInsert(ROWS_AT_ONCE)]

export const insertActivity = (db: Database, events: readonly NewActivity[]): void => {
  for (let at = 0; at < events.length;) {
    const rows = events.length - at >= ROWS_AT_ONCE ? ROWS_AT_ONCE : 1
    const values: unknown[] = []
    for (const it of events.slice(at, (at += rows)))
      values.push(
        it.taskId,
        it.timestamp,
        it.handoffIndex,
        it.phaseIndex,
        bodyOf(it),
        it.raw ?? null,
      )
    db.run(rows === 1 ? insertOne : insertMany, values)
  }
}

export const copyActivity = (
  db: Database,
  to: string,
  from: NonNullable<Commit['copyActivity']>,
): void =>
  void db.run(
    `INSERT INTO log (task_id, kind, at, handoff_index, phase_index, body, raw)
     SELECT @to, kind, at, handoff_index, phase_index, body, raw FROM log
     WHERE kind = 'activity' AND task_id = @fromTaskId AND at <= @until AND handoff_index IS NOT @exceptHandoff
     ORDER BY position`,
    { to, ...from },
  )

export const readActivity = (
  db: Database,
  taskId: string,
  query: ActivityQuery,
): Page<PhaseEvent> => {
  const newest = query.order === 'newest'
  const inPhase = query.phaseIndex !== undefined
  const sql = `SELECT ${COLUMNS}${query.raw ? ', raw' : ''} FROM log
    INDEXED BY ${inPhase ? 'phase_activity' : 'activity'}
    WHERE kind = 'activity' AND task_id = @taskId AND position ${newest ? '<' : '>'} @from
      AND (@handoff IS NULL OR handoff_index = @handoff)
      ${inPhase ? 'AND phase_index = @phase' : ''} ${query.ownOnly ? 'AND handoff_index IS NULL' : ''}
    ORDER BY position ${newest ? 'DESC' : 'ASC'}`
  const from = Number(query.cursor ?? (newest ? Number.MAX_SAFE_INTEGER : 0))
  const filter = { taskId, from, handoff: query.handoffIndex, phase: query.phaseIndex }
  const { page, more } = takePage(db.rows(Row, sql, filter), query.limit)
  return { items: page.map(toEvent), next: more ? String(page.at(-1)?.position) : null }
}

export const readLog = (
  db: Database,
  { after, taskId, focus }: LogQuery,
): { rows: readonly LogRow[]; reached: number } => {
  const sql = `SELECT ${COLUMNS} FROM log WHERE position > @after
      AND (@taskId IS NULL OR task_id = @taskId)
      AND (@focus IS NULL OR task_id = @focus OR kind != 'activity')
    ORDER BY position`
  const { page, more } = takePage(db.rows(Row, sql, { after, taskId, focus }), limits.pageItems)
  const reached = more ? (page.at(-1)?.position ?? after) : Math.max(after, lastPosition(db))
  return { rows: page.map(toLogRow), reached }
}

/** Replaces a task's rows with one that tells followers of the log that it is gone. */
export const eraseTask = (db: Database, taskId: string, at: string): void => {
  db.run("INSERT INTO log (task_id, kind, at, body) VALUES (?, 'deleted', ?, '{}')", taskId, at)
  db.run("DELETE FROM log WHERE kind = 'fact' AND task_id = ?", taskId)
  db.run("DELETE FROM log WHERE kind = 'activity' AND task_id = ?", taskId)
}

const Tally = t.type({ count: t.number, lastId: nullable(t.number) })

export const countActivity = (
  db: Database,
  taskId: string,
  phaseIndex: number,
): { count: number; lastId: number } => {
  const sql =
    'SELECT count(*) AS count, max(position) AS lastId FROM log WHERE task_id = ? AND phase_index = ?'
  const tally = db.first(Tally, sql, taskId, phaseIndex)
  return { count: tally?.count ?? 0, lastId: tally?.lastId ?? 0 }
}
