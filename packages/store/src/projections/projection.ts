import { Fact, foldTask, type TaskState } from '@baton/domain'
import * as E from 'fp-ts/lib/Either.js'
import { readFactRows } from '../log/reads.js'
import { toEntry } from '../log/rows.js'
import type { Query, Table, TableRow } from '../sql/query.js'

/** `position` is that of the task's last fact. */
type View<A> = (task: TaskState, position: number) => A

/**
 * A table with one row for each task, made from the task's state. The store creates the table and
 * any column that it lacks, so a projection needs no migration.
 */
export interface Projection extends Table {
  readonly key: 'task_id'
  /** Raise it whenever `toRow` gives something else for the same facts. The rows are then rebuilt. */
  readonly version: number
  /** The only facts that can change the row. Without this, every fact can. */
  readonly changedBy?: readonly string[]
  readonly toRow: View<TableRow>
}

/** A view of a task, made from its facts. Null if there is no such task, and a Left if it is damaged. */
export function* viewFromLog<A>(taskId: string, view: View<A>): Query<E.Either<Error, A | null>> {
  const rows = yield* readFactRows(taskId)
  return E.tryCatch(() => {
    const task = foldTask(rows.map((row) => toEntry(Fact, row)))
    return task && view(task, rows.at(-1)?.position ?? 0)
  }, E.toError)
}
