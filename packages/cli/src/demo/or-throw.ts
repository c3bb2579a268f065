import * as E from 'fp-ts/lib/Either.js'

/** What the demo asks of git and of the server is fixed, so a refusal is a bug. */
export const orThrow = <A>(result: E.Either<{ detail: string }, A>): A => {
  if (E.isLeft(result)) throw new Error(result.left.detail)
  return result.right
}
