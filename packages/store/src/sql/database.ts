import type { Query, Sql } from './query.js'

/** PostgreSQL's types. A boolean is written as 0 or 1, which both databases take. */
export type ColumnType = 'text' | 'bigint' | 'boolean'

/** A row's values, in the order of its table's `columns`. */
export type TableRow = readonly (string | number | null)[]

export interface Table {
  readonly name: string
  readonly columns: Readonly<Record<string, ColumnType>>
  /** The primary key. If it is given, an inserted row replaces the one that has its key. */
  readonly key?: string
}

/** What the shared queries need to know about a database. */
export interface Dialect {
  /** A table with a row for each text, in the column `list.value`. */
  readonly textList: (texts: readonly string[]) => Sql
  /** Where `part` begins in `text`, or 0. */
  readonly indexOf: (text: Sql, part: Sql) => Sql
  /** Inserts the rows, in pieces of the size that is fastest. */
  readonly insert: (table: Table, rows: readonly TableRow[]) => Query<void>
  readonly typeName: (type: ColumnType) => string
  /** Selects the `name` of each of a table's columns. */
  readonly columnNames: (table: string) => Sql
  /** The tables whose rows are deleted with their stream, besides the log and the projections. */
  readonly streamTables: readonly string[]
  /** Whether a raw line of activity is stored as JSON, because a text cannot hold a NUL. */
  readonly storesRawAsJson: boolean
}

export interface Database {
  readonly dialect: Dialect
  /** Runs a query outside any transaction. */
  readonly run: <A>(query: Query<A>) => Promise<A>
  /** Commits a query once, with all other writers locked out. It may take several tries. */
  readonly transaction: <A>(query: () => Query<A>) => Promise<A>
  /** Resolves when the writes that have gathered should be committed. */
  readonly gatherWrites: () => Promise<void>
  /** Calls `listener` when another server may have added to the log. */
  readonly watchOtherWriters?: (listener: () => void) => void
  readonly close: (pendingWrites: Promise<void>) => Promise<void>
}

/** An INSERT of the rows that `source` gives, which is a SELECT or a VALUES. */
export const insertText = ({ name, columns, key }: Table, source: string): string => {
  const names = Object.keys(columns)
  const updates = names.map((column) => `${column} = excluded.${column}`).join()
  const onConflict = key ? `ON CONFLICT (${key}) DO UPDATE SET ${updates}` : ''
  return `INSERT INTO baton.${name} (${names.join()}) ${source} ${onConflict}`
}
