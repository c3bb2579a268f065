import type { TaskState } from '@baton/shared/internal'
import * as E from 'fp-ts/lib/Either.js'
import type { Refusal } from '../core/command.js'

export type Outcome<A = TaskState> = E.Either<Refusal, A>

/** Goes on with `next` unless the first step was refused. */
export const andThen = async <A, B>(
  first: Promise<Outcome<A>> | Outcome<A>,
  next: (value: A) => Promise<Outcome<B>> | Outcome<B>,
): Promise<Outcome<B>> => {
  const outcome = await first
  return E.isLeft(outcome) ? outcome : next(outcome.right)
}

/** For work that cannot go on after a refusal. */
export const orThrow = <A>(outcome: Outcome<A>): A => {
  if (E.isLeft(outcome)) throw new Error(outcome.left.detail)
  return outcome.right
}
