import { list, optionals, struct } from '@baton/shared/internal'
import * as E from 'fp-ts/lib/Either.js'
import * as t from 'io-ts'

/** Each kind of refusal, and the HTTP status that answers it. */
export const statusCodes = {
  malformed: 400,
  not_found: 404,
  conflict: 409,
  cancelled: 409,
  stale: 412,
  too_large: 413,
  unusable: 422,
  failed: 500,
  unavailable: 503,
  disk_full: 507,
}

/** Why a request was not carried out. `detail` is for the user. */
export const Refusal = t.intersection([
  struct({ kind: t.keyof(statusCodes), detail: t.string }),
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

/** The first refusal among the checks, or else these facts. */
export const unlessRefused = <const Fact>(
  checks: readonly Check[],
  ...facts: Fact[]
): Decision<Fact> => checks.find(E.isLeft) ?? E.right(facts)

/** Puts `facts` before those of a decision, unless that is a refusal. */
export const prepend = <A, B>(facts: readonly A[], decision: Decision<B>): Decision<A | B> =>
  E.map((later: readonly B[]) => [...facts, ...later])(decision)
