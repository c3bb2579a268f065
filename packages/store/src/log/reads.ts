import { Fact } from '@baton/domain'
import type { Page, PhaseEvent } from '@baton/shared'
import { jsonOrNull, limits } from '@baton/shared/internal'
import * as t from 'io-ts'
import type { ActivityCount, ActivityQuery, LogQuery, LogRow } from '../api/store.js'
import { allOf, literal, select, selectValue, selectValues, sql } from '../sql/query.js'
import type { Dialect, Query, Sql } from '../sql/query.js'
import { Row, toEntry, toEvent } from './rows.js'

/** A page ends early past this size, since one row alone can hold 16 MiB. */
const PAGE_BYTES = 4 * 1024 * 1024

const COLUMNS = literal('position, task_id, kind, at, seq, handoff_index, phase_index, body')

/** `max` has a SELECT to itself, or SQLite would scan the whole log for it. */
const LAST_POSITION_UNLESS = `SELECT highest
  FROM (SELECT coalesce((SELECT max(position) FROM baton.log), 0) AS highest) AS one
  WHERE highest != ?`

const Count = t.type({ count: t.number, lastId: t.number })
const FirstFact = t.type({ task_id: t.string, body: t.string })
const TaskCreated = t.type({ type: t.literal('TaskCreated') })

/** Quickest when the answer is the `expected` one, since no row is then sent or decoded. */
export function* lastPosition(expected = 0): Query<number> {
  const statement = { text: LAST_POSITION_UNLESS, values: [expected] }
  return (yield* selectValue(t.number, statement)) ?? expected
}

export const readFactRows = (id: string, after = 0, limit?: number): Query<readonly Row[]> => {
  const statement = sql`SELECT ${COLUMNS} FROM baton.log
    WHERE kind = 'fact' AND task_id = ${id} AND seq > CAST(${after} AS bigint)
    ORDER BY seq LIMIT ${limit ?? Number.MAX_SAFE_INTEGER}`
  return select(Row, statement)
}

/** Which of the streams are tasks. One whose first fact is not JSON counts as a damaged task. */
export function* tasksAmong(dialect: Dialect, ids: readonly string[]): Query<ReadonlySet<string>> {
  if (ids.length === 0) return new Set()
  const statement = sql`SELECT task_id, body FROM baton.log
    WHERE kind = 'fact' AND seq = 1 AND task_id IN (SELECT value FROM ${dialect.textList(ids)})`
  const tasks = (yield* select(FirstFact, statement)).filter(({ body }) => {
    const fact = jsonOrNull(body)
    return fact === null || TaskCreated.is(fact)
  })
  return new Set(tasks.map((row) => row.task_id))
}

type RowPage = { readonly rows: readonly Row[]; readonly next: number | null }

/** Counts the rows that fit before it fetches any. `next` is null at the end. */
function* readPage(where: Sql, { order, limit, raw }: ActivityQuery): Query<RowPage> {
  const inOrder = order === 'newest' ? sql`ORDER BY position DESC` : sql`ORDER BY position`
  const rawColumn = raw ? sql`raw` : sql`CAST(NULL AS text)`
  const source = sql`baton.log WHERE ${where} ${inOrder}`
  const size = sql`octet_length(body) + coalesce(octet_length(${rawColumn}), 0)`
  const sizes = yield* selectValues(t.number, sql`SELECT ${size} FROM ${source} LIMIT ${limit}`)
  if (sizes.length === 0) return { rows: [], next: null }
  let total = 0
  const count = sizes.findIndex((bytes) => (total += bytes) > PAGE_BYTES) + 1 || sizes.length
  const statement = sql`SELECT ${COLUMNS}, ${rawColumn} AS raw FROM ${source} LIMIT ${count + 1}`
  const found = yield* select(Row, statement)
  const rows = found.slice(0, count)
  return { rows, next: found.length > rows.length ? (rows.at(-1)?.position ?? null) : null }
}

export function* readActivity(
  dialect: Dialect,
  taskId: string,
  query: ActivityQuery,
): Query<Page<PhaseEvent>> {
  const { cursor, order, handoffIndex, phaseIndex } = query
  const where = allOf(
    sql`task_id = ${taskId}`,
    // Only activity has a phase. Naming one column or the other picks the index to use.
    phaseIndex === undefined ? sql`kind = 'activity'` : sql`phase_index = ${phaseIndex}`,
    handoffIndex !== undefined && sql`handoff_index = ${handoffIndex}`,
    query.ownOnly === true && sql`handoff_index IS NULL`,
    cursor !== undefined && sql`position ${order === 'newest' ? sql`<` : sql`>`} ${Number(cursor)}`,
  )
  const { rows, next } = yield* readPage(where, query)
  return { items: rows.map((row) => toEvent(dialect, row)), next: next?.toString() ?? null }
}

export function* countActivity(taskId: string, phaseIndex: number): Query<ActivityCount> {
  const statement = sql`SELECT count(*) AS count, coalesce(max(position), 0) AS "lastId"
    FROM baton.log WHERE task_id = ${taskId} AND phase_index = ${phaseIndex}`
  return (yield* select(Count, statement))[0] ?? { count: 0, lastId: 0 }
}

/** The page has no rows and yet `hasMore` if it held only facts of streams that are no tasks. */
export function* readLogPage(
  dialect: Dialect,
  { after, taskId, focus }: LogQuery,
): Query<{ rows: readonly LogRow[]; reached: number; hasMore: boolean }> {
  const last = yield* lastPosition()
  if (last <= after) return { rows: [], reached: after, hasMore: false }
  const where = allOf(
    sql`position > ${after} AND position <= ${last}`,
    taskId !== undefined && sql`task_id = ${taskId}`,
    focus !== undefined && sql`(task_id = ${focus} OR kind != 'activity')`,
  )
  const page = yield* readPage(where, { limit: limits.pageItems })
  const streamIds = new Set(page.rows.flatMap((row) => (row.kind === 'fact' ? row.task_id : [])))
  const tasks = yield* tasksAmong(dialect, [...streamIds])
  const rows = page.rows
    .filter((row) => row.kind !== 'fact' || tasks.has(row.task_id))
    .map((row): LogRow => {
      const { position, task_id: taskId, kind } = row
      if (kind === 'fact') return { position, taskId, kind, entry: toEntry(Fact, row) }
      if (kind === 'deleted') return { position, taskId, kind }
      return { position, taskId, kind: 'activity', event: toEvent(dialect, row) }
    })
  return { rows, reached: page.next ?? last, hasMore: page.next !== null }
}
