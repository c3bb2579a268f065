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
export type Query<A> = Generator<Sql, A, readonly unknown[]>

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

export function* selectOne<A>(codec: t.Decoder<unknown, A>, statement: Sql): Query<A | null> {
  const [row] = yield statement
  return row === undefined ? null : orDamaged(decode(codec, row))
}

export function* exists(statement: Sql): Query<boolean> {
  return (yield statement).length > 0
}
