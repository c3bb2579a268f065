import { decode } from '@baton/shared/internal'
import Sqlite from 'better-sqlite3'
import * as t from 'io-ts'
import { migrations } from './migrations.js'
import { whole } from '../rows.js'

/** An open SQLite file. Every row that it returns has passed a codec. */
export interface Database {
  /** Runs a statement, and gives the id of the last row inserted. */
  readonly run: (sql: string, ...values: readonly unknown[]) => number
  readonly rows: <A>(
    codec: t.Decoder<unknown, A>,
    sql: string,
    ...values: readonly unknown[]
  ) => Iterable<A>
  readonly first: <A>(
    codec: t.Decoder<unknown, A>,
    sql: string,
    ...values: readonly unknown[]
  ) => A | null
  readonly transaction: <A>(work: () => A) => A
  readonly close: () => void
}

/** Both survive a crash of the program. `NORMAL` can lose the last commits to a power cut. */
export type Synchronous = 'FULL' | 'NORMAL'

const prepareFile = (db: Sqlite.Database, synchronous: Synchronous): void => {
  const format = whole(decode(t.number, db.pragma('user_version', { simple: true })))
  if (format > migrations.length)
    throw new Error(
      `a newer Baton wrote it (format ${format}; this one reads up to ${migrations.length}). ` +
        'Upgrade Baton',
    )
  db.pragma('journal_mode = WAL')
  db.pragma(synchronous === 'NORMAL' ? 'synchronous = NORMAL' : 'synchronous = FULL')
  if (format === migrations.length) return
  db.transaction(() => {
    for (const sql of migrations.slice(format)) db.exec(sql)
    db.pragma(`user_version = ${migrations.length}`)
  }).immediate()
}

export const openDatabase = (path: string, synchronous: Synchronous): Database => {
  const db = new Sqlite(path)
  try {
    prepareFile(db, synchronous)
  } catch (error) {
    db.close()
    throw error
  }
  const statements = new Map<string, Sqlite.Statement>()
  const prepared = (sql: string): Sqlite.Statement => {
    const statement = statements.get(sql) ?? db.prepare(sql)
    statements.set(sql, statement)
    return statement
  }
  return {
    run: (sql, ...values) => Number(prepared(sql).run(...values).lastInsertRowid),
    *rows(codec, sql, ...values) {
      for (const row of prepared(sql).iterate(...values)) yield whole(decode(codec, row))
    },
    first: (codec, sql, ...values) => {
      const row = prepared(sql).get(...values)
      return row === undefined ? null : whole(decode(codec, row))
    },
    transaction: (work) => {
      prepared('BEGIN IMMEDIATE').run()
      try {
        const result = work()
        prepared('COMMIT').run()
        return result
      } catch (error) {
        if (db.inTransaction) prepared('ROLLBACK').run()
        throw error
      }
    },
    close: () => void db.close(),
  }
}
