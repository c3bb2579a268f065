import { list, oneOf, optionals, struct } from '@baton/shared/internal'
import * as E from 'fp-ts/lib/Either.js'
import * as t from 'io-ts'

/** Why a request was not carried out. Each `kind` is one HTTP status, and `detail` is for the user. */
export const Refusal = t.intersection([
  struct({
    kind: oneOf(
      'malformed',
      'not_found',
      'conflict',
      'cancelled',
      'too_large',
      'unusable',
      'failed',
      'unavailable',
      'disk_full',
    ),
    detail: t.string,
  }),
  optionals({ reason: t.string, files: list(t.string), branch: t.string }),
])
export type Refusal = t.TypeOf<typeof Refusal>

export const refuse = (kind: Refusal['kind'], detail: string): E.Either<Refusal, never> =>
  E.left({ kind, detail })

/** The facts that a command causes, or why it is refused. */
export type Decision<Fact> = E.Either<Refusal, readonly Fact[]>

export type Check = E.Either<Refusal, null>

export const passed: Check = E.right(null)

/** Refuses with `obstacle` as the detail, unless it is null. */
export const noObstacle = (obstacle: string | null): Check =>
  obstacle === null ? passed : refuse('conflict', obstacle)

/** The first refusal among the checks, or else what `decide` gives. */
export const checked = <A>(
  checks: readonly Check[],
  decide: () => E.Either<Refusal, A>,
): E.Either<Refusal, A> => checks.find(E.isLeft) ?? decide()

/** Puts `facts` before those of a decision, unless that is a refusal. */
export const prepend = <A, B>(facts: readonly A[], decision: Decision<B>): Decision<A | B> =>
  E.map((later: readonly B[]) => [...facts, ...later])(decision)
