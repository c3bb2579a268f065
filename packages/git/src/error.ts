// Private steps in this package reject when they fail. `attempt` turns that into a value.
import * as E from 'fp-ts/lib/Either.js'
import * as TE from 'fp-ts/lib/TaskEither.js'

/** Why a step would not go on, for a program to act on. */
interface Objection {
  readonly reason?: string
  /** The files that are in the way, and the branch that was found in place of another. */
  readonly files?: readonly string[]
  readonly branch?: string
}

export interface GitError extends Objection {
  /** `conflict` is a refusal, `cancelled` an abort, and `failed` all that has no kind of its own. */
  readonly kind: 'failed' | 'disk_full' | 'cancelled' | 'conflict'
  /** For the user. */
  readonly detail: string
  readonly cause: unknown
}

/** Ends an operation that has changed nothing, because going on would be wrong. */
export class Refusal extends Error {
  readonly objection: Objection
  constructor(reason: string, detail: string, more: Omit<Objection, 'reason'> = {}) {
    super(detail)
    this.objection = { reason, ...more }
  }
}

/** What every operation gives. Nothing runs until it is called, and it never rejects. */
export type GitTask<A> = TE.TaskEither<GitError, A>

/** What the system, and so git, says of a full disk. A remote's full disk does not count. */
export const DISK_FULL = /^(?!remote:).*(no space left|disk quota exceeded)/im

/** Looks at the innermost cause, which is Node's error or git's own words. */
const isDiskFull = (error: unknown): boolean =>
  error instanceof Error && error.cause ? isDiskFull(error.cause) : DISK_FULL.test(String(error))

export const attempt = <A>(signal: AbortSignal, steps: () => Promise<A>): GitTask<A> =>
  TE.tryCatch(
    () => (signal.aborted ? Promise.reject(signal.reason) : steps()),
    (cause): GitError => {
      if (signal.aborted) return { kind: 'cancelled', detail: 'git was stopped.', cause }
      const detail = E.toError(cause).message
      if (cause instanceof Refusal) return { kind: 'conflict', detail, cause, ...cause.objection }
      return { kind: isDiskFull(cause) ? 'disk_full' : 'failed', reason: 'git', detail, cause }
    },
  )

/** A `catch` handler for a step that may fail without harm. An abort still rejects. */
export const fallBackTo =
  <A>(fallback: A, signal: AbortSignal) =>
  (): A => {
    signal.throwIfAborted()
    return fallback
  }
