import { setImmediate, setTimeout as sleep } from 'node:timers/promises'
import { messageOf } from '@baton/shared/internal'
import Sqlite from 'better-sqlite3'
import * as E from 'fp-ts/lib/Either.js'
import type { Store } from '../api/store.js'
import { createStore } from '../common/create-store.js'
import { outdatedProjections, prepareProjections } from '../projections/rebuild.js'
import type { Database, Query, Sql } from '../sql/query.js'
import { dialect } from './dialect.js'
import { migrations } from './migrations.js'

/** Both survive a crash of the program. `NORMAL` can lose the last commits to a power cut. */
type Synchronous = 'FULL' | 'NORMAL'

type Send = (statement: Sql) => readonly object[]

const MAX_BLOCKING_MS = 5
/** How long a write waits while another program has the database locked. */
const LOCK_WAIT_MS = 5000

const statementSender = (db: Sqlite.Database): Send => {
  const prepared = new Map<string, Sqlite.Statement<unknown[], object>>()
  return ({ text, values }) => {
    let statement = prepared.get(text)
    if (!statement) prepared.set(text, (statement = db.prepare(text.replaceAll('baton.', ''))))
    if (statement.reader) return statement.all(...values)
    statement.run(...values)
    return []
  }
}

const runNow = <A>(send: Send, query: Query<A>): A => {
  let step = query.next()
  while (!step.done) step = query.next(send(step.value))
  return step.value
}

const isLocked = (error: unknown): boolean =>
  error instanceof Sqlite.SqliteError && error.code.startsWith('SQLITE_BUSY')

/** SQLite's own wait for a lock would block the whole process, and with it every request to stop. */
const whenUnlocked = async <A>(work: () => A): Promise<A> => {
  for (const deadline = Date.now() + LOCK_WAIT_MS; ; await sleep(10))
    try {
      return work()
    } catch (error) {
      if (!isLocked(error) || Date.now() > deadline) throw error
    }
}

/** A quick series of commits does not wait for the event loop, but lets it turn every few ms. */
const writeGatherer = (): (() => Promise<void>) => {
  let loopTurnedAt = -Infinity
  return () =>
    performance.now() - loopTurnedAt < MAX_BLOCKING_MS
      ? new Promise((resolve) => process.nextTick(resolve))
      : setImmediate().then(() => void (loopTurnedAt = performance.now()))
}

const asDatabase = (db: Sqlite.Database, send: Send): Database => {
  const [begin, commit] = [db.prepare('BEGIN IMMEDIATE'), db.prepare('COMMIT')]
  db.pragma('busy_timeout = 0')
  return {
    dialect,
    run: (query) => {
      let step: ReturnType<typeof query.next> | undefined
      // Another try goes on with the statement that found the lock.
      return whenUnlocked(() => {
        step ??= query.next()
        while (!step.done) step = query.next(send(step.value))
        return step.value
      })
    },
    transaction: (query) =>
      whenUnlocked(() => {
        begin.run()
        try {
          const result = runNow(send, query())
          commit.run()
          return result
        } catch (error) {
          if (db.inTransaction) db.exec('ROLLBACK')
          throw error
        }
      }),
    gatherWrites: writeGatherer(),
    close: (pendingWrites) => pendingWrites.then(() => void db.close()),
  }
}

const readFormat = (db: Sqlite.Database): number => {
  const format = Number(db.pragma('user_version', { simple: true }))
  if (format <= migrations.length) return format
  const formats = `format ${format}; this one reads up to ${migrations.length}`
  throw new Error(`a newer Baton wrote it (${formats}). Upgrade Baton`)
}

const prepareFile = (db: Sqlite.Database, send: Send, synchronous: Synchronous): void => {
  const format = readFormat(db)
  db.pragma('journal_mode = WAL')
  db.pragma(synchronous === 'NORMAL' ? 'synchronous = NORMAL' : 'synchronous = FULL')
  if (format === migrations.length && runNow(send, outdatedProjections()).length === 0) return
  db.transaction(() => {
    // The format is read again under the lock, since another process may have just migrated it.
    for (const migration of migrations.slice(readFormat(db))) db.exec(migration)
    db.pragma(`user_version = ${migrations.length}`)
    runNow(send, prepareProjections(dialect))
  }).immediate()
}

/** Opens the store in one SQLite file, creating or migrating it as needed. */
export const openSqliteStore = (
  path: string,
  synchronous: Synchronous = 'FULL',
): E.Either<string, Store> => {
  let opened: Sqlite.Database | undefined
  try {
    const db = (opened = new Sqlite(path))
    const send = statementSender(db)
    prepareFile(db, send, synchronous)
    return E.right(createStore(asDatabase(db, send)))
  } catch (error) {
    opened?.close()
    return E.left(`Cannot open the store ${path}: ${messageOf(error)}.`)
  }
}
