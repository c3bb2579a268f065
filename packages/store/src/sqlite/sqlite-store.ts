import { setImmediate } from 'node:timers/promises'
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

type Run = <A>(query: Query<A>) => A

const MAX_BLOCKING_MS = 5

const queryRunner = (db: Sqlite.Database): Run => {
  const prepared = new Map<string, Sqlite.Statement<unknown[], object>>()
  const send = ({ text, values }: Sql): readonly object[] => {
    let statement = prepared.get(text)
    if (!statement) prepared.set(text, (statement = db.prepare(text.replaceAll('baton.', ''))))
    if (statement.reader) return statement.all(...values)
    statement.run(...values)
    return []
  }
  return (query) => {
    let step = query.next()
    while (!step.done) step = query.next(send(step.value))
    return step.value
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

const asDatabase = (db: Sqlite.Database, run: Run): Database => {
  const [begin, commit] = [db.prepare('BEGIN IMMEDIATE'), db.prepare('COMMIT')]
  return {
    dialect,
    run: async (query) => run(query),
    transaction: async (query) => {
      begin.run()
      try {
        const result = run(query())
        commit.run()
        return result
      } catch (error) {
        if (db.inTransaction) db.exec('ROLLBACK')
        throw error
      }
    },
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

const prepareFile = (db: Sqlite.Database, run: Run, synchronous: Synchronous): void => {
  const format = readFormat(db)
  db.pragma('journal_mode = WAL')
  db.pragma(synchronous === 'NORMAL' ? 'synchronous = NORMAL' : 'synchronous = FULL')
  if (format === migrations.length && run(outdatedProjections()).length === 0) return
  db.transaction(() => {
    // The format is read again under the lock, since another process may have just migrated it.
    for (const migration of migrations.slice(readFormat(db))) db.exec(migration)
    db.pragma(`user_version = ${migrations.length}`)
    run(prepareProjections(dialect))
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
    const run = queryRunner(db)
    prepareFile(db, run, synchronous)
    return E.right(createStore(asDatabase(db, run)))
  } catch (error) {
    opened?.close()
    return E.left(`Cannot open the store ${path}: ${messageOf(error)}.`)
  }
}
