// Private steps in this package reject when they fail. `attempt` turns that into a value.
import * as E from 'fp-ts/lib/Either.js'
import * as TE from 'fp-ts/lib/TaskEither.js'

export interface GitError {
  /** `cancelled` means that the caller's signal aborted. `failed` is all that has no kind of its own. */
  readonly kind: 'failed' | 'disk_full' | 'cancelled'
  /** For the user. */
  readonly detail: string
  readonly cause: unknown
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
    () => {
      signal.throwIfAborted()
      return steps()
    },
    (cause): GitError => {
      if (signal.aborted) return { kind: 'cancelled', detail: 'git was stopped.', cause }
      const kind = isDiskFull(cause) ? 'disk_full' : 'failed'
      return { kind, detail: E.toError(cause).message, cause }
    },
  )

/** A `catch` handler for a step that may fail without harm. An abort still rejects. */
export const fallBackTo =
  <A>(fallback: A, signal: AbortSignal) =>
  (): A => {
    signal.throwIfAborted()
    return fallback
  }
