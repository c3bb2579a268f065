import type { Refusal } from '@baton/domain/engine'
import { messageOf } from '@baton/shared/internal'
import { isDiskFull } from '@baton/store'
import * as E from 'fp-ts/lib/Either.js'
import * as TE from 'fp-ts/lib/TaskEither.js'

/** A refusal, or a fault of the disk, the database or git. A fault keeps its `cause`. */
export type Failure = Refusal & { readonly cause?: unknown }

/** I/O that can fail. Nothing runs until it is called. */
export type Fallible<A> = TE.TaskEither<Failure, A>

export const fail = (kind: Refusal['kind'], detail: string): Fallible<never> =>
  TE.left({ kind, detail })

/** For a step that has nothing to do. */
export const skip: Fallible<null> = TE.right(null)

/** Turns a null result into a refusal. */
export const orFail =
  (kind: Refusal['kind'], detail: string) =>
  <A>(work: Fallible<A | null>): Fallible<A> =>
    TE.flatMap(work, (found) => (found === null ? fail(kind, detail) : TE.right(found)))

/** Goes on with `fallback` after one kind of failure. */
export const recoverFrom = <B>(
  kind: Refusal['kind'],
  fallback: Fallible<B>,
): (<A>(work: Fallible<A>) => Fallible<A | B>) =>
  TE.orElseW((failure: Failure) => (failure.kind === kind ? fallback : TE.left(failure)))

/** Whether something broke, so that the same request may well succeed later. */
export const isFault = ({ kind }: Failure): boolean => kind === 'failed' || kind === 'disk_full'

export const toFailure = (cause: unknown): Failure => ({
  kind: isDiskFull(cause) ? 'disk_full' : 'failed',
  detail: messageOf(cause),
  cause,
})

/** For a call of the store or the file system, which rejects when storage fails. */
export const fromPromise = <A>(call: () => Promise<A>): Fallible<A> => TE.tryCatch(call, toFailure)

/** For async code that gives an Either, but also calls something that can reject. */
export const catchRejection =
  <A>(work: Fallible<A>): Fallible<A> =>
  () =>
    work().catch((cause: unknown) => E.left(toFailure(cause)))

export const cancelled: Failure = { kind: 'cancelled', detail: 'It was cancelled.' }
