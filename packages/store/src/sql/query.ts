import { decode } from '@baton/shared/internal'
import * as E from 'fp-ts/lib/Either.js'
import type * as t from 'io-ts'
import type { Sql } from './statement.js'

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
  return (yield* select(codec, statement))[0] ?? null
}

export function* exists(statement: Sql): Query<boolean> {
  return (yield statement).length > 0
}
