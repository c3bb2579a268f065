// Each task's summary, in the order of their last changes.
import { toSummary } from '@baton/domain'
import { TaskSummary, type Page } from '@baton/shared'
import { isReplayRun, jsonOrNull, laneOf, match } from '@baton/shared/internal'
import * as E from 'fp-ts/lib/Either.js'
import * as t from 'io-ts'
import type { TaskQuery } from '../api/store.js'
import { tasksAmong } from '../log/reads.js'
import { allOf, select, selectValues, sql, type Dialect, type Query } from '../sql/query.js'
import { viewFromLog, type Projection } from './projection.js'
import { hasWords } from './search.js'

const OFF_BOARD = 'none'

export const board: Projection = {
  name: 'board',
  version: 9,
  key: 'task_id',
  columns: {
    task_id: 'text',
    position: 'bigint',
    status: 'text',
    lane: 'text',
    busy: 'boolean',
    summary: 'text',
  },
  toRow: (task, position) => {
    const summary = toSummary(task)
    const { status, busy } = summary
    const lane = isReplayRun(summary) ? OFF_BOARD : laneOf(status)
    return [task.id, position, status.type, lane, Number(busy), JSON.stringify(summary)]
  },
}

const Row = t.type({ task_id: t.string, position: t.number, summary: t.string })
const ROWS = sql`SELECT task_id, position, summary FROM baton.board`
const LAST_CHARACTER = '\u{10ffff}'

/** Null if an older version wrote the row without a field that a summary must have. */
const summaryIn = (row: t.TypeOf<typeof Row>): TaskSummary | null =>
  match(TaskSummary, jsonOrNull(row.summary))

export function* readSummary(dialect: Dialect, taskId: string): Query<TaskSummary | null> {
  const [row] = yield* select(Row, sql`${ROWS} WHERE task_id = ${taskId}`)
  const stored = row && summaryIn(row)
  if (stored) return stored
  if ((yield* tasksAmong(dialect, [taskId])).size === 0) return null
  const summary = yield* viewFromLog(taskId, toSummary)
  if (E.isLeft(summary)) throw summary.left
  return summary.right
}

export function* listTasks(dialect: Dialect, query: TaskQuery): Query<Page<TaskSummary>> {
  const { cursor, idPrefix, lane, busy, statuses, words = [], limit } = query
  const where = allOf(
    sql`position < ${Number(cursor ?? Number.MAX_SAFE_INTEGER)}`,
    !!idPrefix && sql`task_id >= ${idPrefix} AND task_id < ${idPrefix + LAST_CHARACTER}`,
    !query.withReplayRuns && !idPrefix && sql`lane != ${OFF_BOARD}`,
    !!lane && sql`lane = ${lane}`,
    !!busy && sql`busy = ${1}`,
    !!statuses && sql`status IN (SELECT value FROM ${dialect.textList(statuses)})`,
    words.length > 0 && hasWords(dialect, sql`board.task_id`, words),
  )
  const statement = sql`${ROWS} WHERE ${where} ORDER BY position DESC LIMIT ${limit + 1}`
  const rows = yield* select(Row, statement)
  const items: TaskSummary[] = []
  for (const row of rows.slice(0, limit)) {
    // A task that can be read neither from its row nor from the log must not hide the others.
    const summary =
      summaryIn(row) ?? E.getOrElseW(() => null)(yield* viewFromLog(row.task_id, toSummary))
    if (summary) items.push(summary)
  }
  return { items, next: rows.length > limit ? String(rows[limit - 1]?.position) : null }
}

/** `busy` is a parameter because the databases spell true differently in their partial indexes. */
export const busyTasks = (): Query<readonly string[]> =>
  selectValues(t.string, sql`SELECT task_id FROM baton.board WHERE busy = ${1} ORDER BY position`)
