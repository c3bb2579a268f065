import { TaskSummary, type Page } from '@baton/shared'
import { Fact, foldTask, laneOf, toSummary } from '@baton/shared/internal'
import * as t from 'io-ts'
import type { TaskQuery } from '../store.js'
import { fold, storedJson } from '../rows.js'
import type { Database } from './database.js'
import { readFacts } from './log.js'

const Row = t.type({ position: t.number, summary: t.string })
const Place = t.type({ task_id: t.string, position: t.number })

export const putSummary = (db: Database, summary: TaskSummary, position: number): void =>
  void db.run(
    'REPLACE INTO board (task_id, position, status, lane, busy, summary) VALUES (?, ?, ?, ?, ?, ?)',
    summary.id,
    position,
    summary.status.type,
    laneOf(summary.status),
    Number(summary.busy),
    JSON.stringify(summary),
  )

export const putSearchText = (db: Database, taskId: string, description: string): void =>
  void db.run('REPLACE INTO search VALUES (?, ?)', taskId, fold(description))

export const readSummary = (db: Database, taskId: string): TaskSummary | null => {
  const row = db.first(Row, 'SELECT position, summary FROM board WHERE task_id = ?', taskId)
  return row && storedJson(TaskSummary, row.summary)
}

export const listTasks = (db: Database, query: TaskQuery): Page<TaskSummary> => {
  const conditions = [
    'position < @before',
    query.idPrefix && 'task_id >= @prefix AND task_id < @prefix || char(1114111)',
    query.lane && 'lane = @lane',
    query.statuses && 'status IN (SELECT value FROM json_each(@statuses))',
    query.words?.length &&
      `NOT EXISTS (SELECT 1 FROM search, json_each(@words) WHERE search.task_id = board.task_id
         AND instr(search.text, value) = 0 AND board.task_id != value)`,
  ]
  const sql = `SELECT position, summary FROM board
    WHERE ${conditions.filter(Boolean).join(' AND ')} ORDER BY position DESC LIMIT @limit`
  const values = {
    before: Number(query.cursor ?? Number.MAX_SAFE_INTEGER),
    lane: query.lane,
    prefix: query.idPrefix,
    statuses: JSON.stringify(query.statuses),
    words: JSON.stringify(query.words?.map(fold)),
    limit: query.limit + 1,
  }
  const rows = [...db.rows(Row, sql, values)]
  const page = rows.slice(0, query.limit)
  return {
    items: page.map((row) => storedJson(TaskSummary, row.summary)),
    next: rows.length > page.length ? String(page.at(-1)?.position) : null,
  }
}

export const busyTasks = (db: Database): readonly string[] =>
  Array.from(
    db.rows(Place, 'SELECT task_id, position FROM board WHERE busy = 1 ORDER BY position'),
    (row) => row.task_id,
  )

/** Fills an empty board from the facts. A migration that changes summaries only has to empty it. */
export const rebuildBoard = (db: Database): void => {
  if (db.first(t.unknown, 'SELECT 1 FROM board LIMIT 1')) return
  const sql = `SELECT task_id, max(position) AS position FROM log
    WHERE kind = 'fact' AND task_id IN (SELECT task_id FROM log WHERE kind = 'fact' AND seq = 1 AND body ->> 'type' = 'TaskCreated')
               GROUP BY task_id`
  db.transaction(() => {
    for (const { task_id, position } of [...db.rows(Place, sql)]) {
      const state = foldTask(readFacts(Fact, db, task_id))
      if (!state) continue
      putSummary(db, toSummary(state), position)
      putSearchText(db, state.id, state.description)
    }
  })
}
