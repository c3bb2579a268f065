import { randomUUID } from 'node:crypto'
import { setTimeout as sleep } from 'node:timers/promises'
import * as t from 'io-ts'
import type { Store } from '../api/store.js'
import { createStore } from '../common/create-store.js'
import { addMissingTasks, prepareProjections } from '../projections/rebuild.js'
import { execute, exists, insertText, literal, selectValue, sql } from '../sql/query.js'
import type { Database, Dialect, Query } from '../sql/query.js'
import { createClusterStore } from './cluster-store.js'
import { connect, type Connection, type Report } from './connection.js'
import { migrations } from './migrations.js'

/** Whoever holds this lock is the only one who changes the log and its projections. */
const LOCK_LOG = sql`SELECT pg_advisory_xact_lock(487001)`
const CLOSE_MS = 2000
const ROWS_AT_ONCE = 5000

const dialect: Dialect = {
  textList: (texts) => sql`unnest(${texts}::text[]) AS list (value)`,
  indexOf: (text, part) => sql`strpos(${text}, ${part})`,
  // One array for each column is much quicker to parse than one parameter for each value.
  *insert(table, rows) {
    const types = Object.values(table.columns)
    const arrays = types.map((type) => `?::${type}[]`).join()
    const text = insertText(table, `SELECT * FROM unnest(${arrays})`)
    for (let start = 0; start < rows.length; start += ROWS_AT_ONCE) {
      const piece = rows.slice(start, start + ROWS_AT_ONCE)
      yield { text, values: types.map((_, column) => piece.map((row) => row[column])) }
    }
  },
  typeName: (type) => type,
  columnNames: (table) => sql`SELECT column_name FROM information_schema.columns
    WHERE table_schema = 'baton' AND table_name = ${table}`,
  addGrams: (pairs) => sql`INSERT INTO baton.passage_grams
    SELECT (value ->> 0)::bigint, string_to_array(value ->> 1, ' ')::integer[]
    FROM json_array_elements(${pairs}::json)`,
  // The sum keeps the planner from walking all ids backwards, which for a rare word reads every row.
  withGrams: (grams, before, limit) => sql`SELECT id FROM baton.passage_grams
    WHERE grams @> ${grams}::integer[] AND id + 0 < ${before} ORDER BY id + 0 DESC LIMIT ${limit}`,
  streamTables: ['attachments', 'shelf', 'owners', 'passages'],
  storesRawAsJson: true,
}

function* migrate(): Query<void> {
  yield LOCK_LOG
  if (yield* exists(sql`SELECT WHERE to_regclass('baton.format') IS NULL`))
    yield sql`CREATE SCHEMA IF NOT EXISTS baton; CREATE TABLE baton.format AS SELECT 0 AS version`
  const format = (yield* selectValue(t.number, sql`SELECT version FROM baton.format`)) ?? 0
  const formats = `format ${format}; this one reads up to ${migrations.length}`
  if (format > migrations.length)
    throw new Error(`A newer Baton wrote this database (${formats}). Upgrade Baton.`)
  for (const migration of migrations.slice(format)) yield literal(migration)
  yield sql`UPDATE baton.format SET version = ${migrations.length}`
  yield* prepareProjections(dialect)
}

/**
 * Transactions that take effect once, even if the answer to COMMIT is lost. They run one at a time
 * and each stores its number, so a second try can see whether the first was committed.
 */
const numberedTransactions = (connection: Connection, server: string): Database['transaction'] => {
  let count = 0
  let previous: Promise<unknown> = Promise.resolve()
  return <A>(query: () => Query<A>) => {
    const number = ++count
    let lastTry: { readonly result: A } | undefined
    function* once(): Query<A> {
      yield LOCK_LOG
      const isNew = yield* exists(sql`INSERT INTO baton.writers VALUES (${server}, ${number})
        ON CONFLICT (id) DO UPDATE SET written = excluded.written
        WHERE writers.written != excluded.written RETURNING pg_notify('baton', '')`)
      if (isNew || !lastTry) lastTry = { result: yield* query() }
      return lastTry.result
    }
    const committed = previous.then(() => connection.transaction(once))
    previous = committed.catch(() => undefined)
    return committed
  }
}

const asDatabase = (connection: Connection, server: string): Database => ({
  dialect,
  run: connection.run,
  transaction: numberedTransactions(connection, server),
  // The writes that come during one transaction make up the next, so there is no need to wait.
  gatherWrites: async () => undefined,
  watchOtherWriters: connection.listen,
  close: async (pendingWrites) => {
    // Once this server's row is gone, the other servers take its tasks at once.
    const leave = sql`WITH writer AS (DELETE FROM baton.writers WHERE id = ${server})
      DELETE FROM baton.servers WHERE id = ${server}`
    const left = pendingWrites.then(() => connection.run(execute(leave))).catch(() => undefined)
    await Promise.race([left, sleep(CLOSE_MS, null, { ref: false })])
    await connection.close()
  },
})

/** Opens the store in the schema `baton`, creating or migrating it as needed. It rejects with one clear line. */
export const openPostgresStore = async (url: string, report: Report): Promise<Store> => {
  const connection = await connect(url, report)
  const server = randomUUID()
  const db = asDatabase(connection, server)
  try {
    await connection.transaction(migrate)
    // A heartbeat finds the busy tasks on the board, and must not wait for it to be filled.
    await addMissingTasks(db)
  } catch (error) {
    await connection.close()
    throw error
  }
  return { ...createStore(db), cluster: createClusterStore(connection, server) }
}
