// What each task's turns have used. When a task is deleted, that moves to the shelf, and still counts.
import { SPENDING_FACTS, spendingOf, TaskSpending } from '@baton/domain'
import { decodeJson } from '@baton/shared/internal'
import * as E from 'fp-ts/lib/Either.js'
import * as t from 'io-ts'
import { keyValueTable } from '../common/key-values.js'
import { orDamaged, select, sql, type Dialect, type Query } from '../sql/query.js'
import { viewFromLog, type Projection } from './projection.js'

const TASKS_AT_ONCE = 500

export const spending: Projection = {
  name: 'spending',
  version: 1,
  key: 'task_id',
  columns: { task_id: 'text', spent: 'text' },
  changedBy: SPENDING_FACTS,
  toRow: (task) => [task.id, JSON.stringify(spendingOf(task))],
}

/** It does nothing for a stream that is no task, or is damaged. */
export function* keepSpending(dialect: Dialect, taskId: string): Query<void> {
  const spent = yield* viewFromLog(taskId, (task) => spendingOf(task, true))
  if (E.isRight(spent) && spent.right?.turns.length)
    yield* dialect.insert(keyValueTable, [['spent', taskId, JSON.stringify(spent.right), null]])
}

const Row = t.type({ id: t.string, spent: t.string })

/** A page of the tasks whose ids come after `after`. */
export function* readSpending(after: string): Query<readonly (TaskSpending & { id: string })[]> {
  const statement = sql`SELECT task_id AS id, spent FROM baton.spending
    WHERE task_id > ${after} ORDER BY task_id LIMIT ${TASKS_AT_ONCE}`
  const rows = yield* select(Row, statement)
  return rows.map(({ id, spent }) => ({ id, ...orDamaged(decodeJson(TaskSpending, spent)) }))
}
