import * as t from 'io-ts'
import type { Commit } from '../api/store.js'
import { lastPosition } from '../log/reads.js'
import { logTable } from '../log/rows.js'
import { select, sql } from '../sql/query.js'
import type { Database, Dialect, Query, Sql, Table, TableRow } from '../sql/query.js'

/**
 * The end of the log as a transaction sees it, and the rows that it has yet to send. They are sent
 * together, so that a thousand writes need no more round trips to PostgreSQL than one does.
 */
export interface Draft {
  readonly dialect: Dialect
  /** The last position that was given out. */
  position: number
  /** The `seq` of the last fact, by stream. */
  readonly seqs: Map<string, number>
  /** The number of the last batch of activity, by sender. */
  readonly batchNumbers: Map<string, number>
  readonly logRows: TableRow[]
  /** The rows of other tables, by key, so that only the last one with each key is sent. */
  readonly keyedRows: Map<Table, Map<string, TableRow>>
}

/** What a draft looks up for a write. Activity alone has an empty `streamId`. */
type Target = Pick<Commit, 'streamId' | 'batch'>

const Counter = t.type({ id: t.string, last: t.number })

/** Looks up a number for each id. `lookUp` finds the id in `list.value`. */
function* readCounters(dialect: Dialect, ids: string[], lookUp: Sql): Query<Map<string, number>> {
  if (ids.length === 0) return new Map()
  const statement = sql`SELECT list.value AS id, coalesce((${lookUp}), 0) AS last
    FROM ${dialect.textList(ids)}`
  const rows = yield* select(Counter, statement)
  return new Map(rows.map(({ id, last }) => [id, last]))
}

const LAST_SEQ = sql`SELECT max(seq) FROM baton.log WHERE kind = 'fact' AND task_id = list.value`
const LAST_BATCH = sql`SELECT CAST(shelf.value AS bigint) FROM baton.shelf
  WHERE kind = 'mark' AND shelf.key = list.value`

/**
 * `previous` is the draft that this server committed last. Every change to the log adds a position,
 * so if none was added since, it can be used again for the same streams.
 */
function* startDraft(dialect: Dialect, writes: Target[], previous: Draft | null): Query<Draft> {
  const position = yield* lastPosition(previous?.position)
  const needsNoLookUp = (it: Target): boolean => !it.batch && !!previous?.seqs.has(it.streamId)
  if (previous?.position === position && writes.every(needsNoLookUp)) return previous
  const streamIds = writes.flatMap((it) => it.streamId || [])
  const senders = writes.flatMap((it) => it.batch?.sender ?? [])
  return {
    dialect,
    position,
    seqs: yield* readCounters(dialect, streamIds, LAST_SEQ),
    batchNumbers: yield* readCounters(dialect, senders, LAST_BATCH),
    logRows: [],
    keyedRows: new Map(),
  }
}

export const putRow = (draft: Draft, table: Table, key: string, row: TableRow): void => {
  const rows = draft.keyedRows.get(table) ?? new Map<string, TableRow>()
  draft.keyedRows.set(table, rows.set(key, row))
}

export function* sendRows({ dialect, logRows, keyedRows }: Draft): Query<void> {
  yield* dialect.insert(logTable, logRows.splice(0))
  if (keyedRows.size === 0) return
  for (const [table, rows] of keyedRows) yield* dialect.insert(table, [...rows.values()])
  keyedRows.clear()
}

/** Adds a change to a draft. It gives false, and adds nothing, if the change conflicts. */
type Change = (draft: Draft) => Query<boolean>

interface Writer {
  /** Resolves once the change is committed, or to false if it conflicts. */
  readonly write: (target: Target, change: Change) => Promise<boolean>
  /** Resolves when no write is waiting. */
  readonly idle: () => Promise<void>
}

interface Pending extends Target {
  readonly change: Change
  readonly resolve: (isWritten: boolean) => void
  readonly reject: (error: unknown) => void
}

/** Writes that come together share a transaction, and so one sync of the disk. */
export const groupCommits = (db: Database, onCommit: () => void): Writer => {
  const queue: Pending[] = []
  let draining: Promise<void> | null = null
  let committed: Draft | null = null

  function* apply(group: Pending[]): Query<{ draft: Draft; results: boolean[] }> {
    const draft = yield* startDraft(db.dialect, group, committed)
    // The draft is about to change, and must not be used again if this try fails.
    committed = null
    const results: boolean[] = []
    for (const { change } of group) results.push(yield* change(draft))
    yield* sendRows(draft)
    return { draft, results }
  }

  const commit = async (group: Pending[]): Promise<void> => {
    try {
      const { draft, results } = await db.transaction(() => apply(group))
      committed = draft
      group.forEach(({ resolve }, index) => resolve(results[index] ?? false))
    } catch (error) {
      // Each is tried alone, so that only the write that is at fault fails.
      if (group.length === 1) group[0]?.reject(error)
      else for (const one of group) await commit([one])
    }
  }

  const drain = async (): Promise<void> => {
    while (queue.length > 0) {
      await db.gatherWrites()
      await commit(queue.splice(0))
      onCommit()
    }
    draining = null
  }

  return {
    write: ({ streamId, batch }, change) =>
      new Promise((resolve, reject) => {
        queue.push({ streamId, batch, change, resolve, reject })
        draining ??= drain()
      }),
    idle: () => draining ?? Promise.resolve(),
  }
}
