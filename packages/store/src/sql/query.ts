import { decode } from '@baton/shared/internal'
import * as E from 'fp-ts/lib/Either.js'
import type * as t from 'io-ts'

type Parameter = string | number | null | Uint8Array | readonly unknown[]

/** SQL with a `?` for each value. Tables are written as PostgreSQL names them: `baton.log`. */
export interface Sql {
  readonly text: string
  readonly values: readonly unknown[]
}

const isSql = (part: Sql | Parameter): part is Sql =>
  typeof part === 'object' && part !== null && !Array.isArray(part) && !ArrayBuffer.isView(part)

/** A template whose values become parameters. A value that is itself `Sql` is spliced in. */
export const sql = (texts: TemplateStringsArray, ...parts: readonly (Sql | Parameter)[]): Sql => {
  let text = texts[0] ?? ''
  const values: unknown[] = []
  parts.forEach((part, index) => {
    text += (isSql(part) ? part.text : '?') + texts[index + 1]
    if (isSql(part)) values.push(...part.values)
    else values.push(part)
  })
  return { text, values }
}

/** Text that goes into a statement as it is, such as a table's name. Never for a user's input. */
export const literal = (text: string): Sql => ({ text, values: [] })

/** Joins conditions with AND, leaving out those that are `false`. */
export const allOf = (...conditions: readonly (Sql | false)[]): Sql =>
  conditions.filter((it) => it !== false).reduce((all, next) => sql`${all} AND ${next}`)

/**
 * Work on a database: a generator that yields statements and is given the rows of each. Read
 * `yield*` as `await`. SQLite runs a query synchronously, so nothing can come between the
 * statements of a transaction, and PostgreSQL runs the same query asynchronously.
 */
export type Query<A> = Generator<Sql, A, readonly object[]>

export const orDamaged = <A>(decoded: E.Either<string, A>): A => {
  if (E.isLeft(decoded)) throw new Error(`The store holds a damaged row: ${decoded.left}`)
  return decoded.right
}

export function* execute(statement: Sql): Query<void> {
  yield statement
}

export function* select<A>(codec: t.Decoder<unknown, A>, statement: Sql): Query<readonly A[]> {
  return (yield statement).map((row) => orDamaged(decode(codec, row)))
}

/** For a statement that selects one column. */
export function* selectValues<A>(codec: t.Decoder<unknown, A>, statement: Sql): Query<A[]> {
  return (yield statement).map((row) => orDamaged(decode(codec, Object.values(row)[0])))
}

export function* selectValue<A>(codec: t.Decoder<unknown, A>, statement: Sql): Query<A | null> {
  return (yield* selectValues(codec, statement))[0] ?? null
}

export function* exists(statement: Sql): Query<boolean> {
  return (yield statement).length > 0
}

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
  /** Selects the name of each of a table's columns. */
  readonly columnNames: (table: string) => Sql
  /** Indexes passages. `pairs` is a JSON list of `[id, grams]`, with spaces between the grams. */
  readonly addGrams: (pairs: string) => Sql
  /** Selects the highest ids below `before` of the passages that have all the grams. */
  readonly withGrams: (grams: readonly number[], before: number, limit: number) => Sql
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
