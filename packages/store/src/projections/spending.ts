// What each task's turns have used. When a task is deleted, that moves to the shelf, and still counts.
import { SPENDING_FACTS, spendingOf, TaskSpending } from '@baton/domain'
import { decodeJson } from '@baton/shared/internal'
import * as t from 'io-ts'
import { orDamaged, select, sql, type Query } from '../sql/query.js'
import type { Projection } from './projection.js'

const TASKS_AT_ONCE = 500

export const spending: Projection = {
  name: 'spending',
  version: 1,
  key: 'task_id',
  columns: { task_id: 'text', spent: 'text' },
  changedBy: SPENDING_FACTS,
  toRow: (task) => [task.id, JSON.stringify(spendingOf(task))],
}

const Row = t.type({ id: t.string, spent: t.string })

/** A page of the tasks whose ids come after `after`. */
export function* readSpending(after: string): Query<readonly (TaskSpending & { id: string })[]> {
  const statement = sql`SELECT task_id AS id, spent FROM baton.spending
    WHERE task_id > ${after} ORDER BY task_id LIMIT ${TASKS_AT_ONCE}`
  const rows = yield* select(Row, statement)
  return rows.map(({ id, spent }) => ({ id, ...orDamaged(decodeJson(TaskSpending, spent)) }))
}
