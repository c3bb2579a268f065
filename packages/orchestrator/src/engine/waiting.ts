import { setTimeout as sleep } from 'node:timers/promises'
import { onAbort, type KeyedQueue } from '@baton/process'
import * as E from 'fp-ts/lib/Either.js'
import { cancelled, toFailure, type Fallible } from './failure.js'

/** Waits, but not past an abort. */
export const pause = (ms: number, signal: AbortSignal): Promise<unknown> =>
  sleep(ms, null, { signal }).catch(() => null)

/** Timers stand still while a laptop sleeps, so a long wait looks at the clock this often. */
const LONGEST_SLEEP_MS = 10_000

export const pauseUntil = async (atMs: number, signal: AbortSignal): Promise<void> => {
  while (!signal.aborted && Date.now() < atMs)
    await pause(Math.min(atMs - Date.now(), LONGEST_SLEEP_MS), signal)
}

/** The result of `work`, or null if it takes longer than `ms`. The work goes on. */
export const within = <A>(ms: number, work: Promise<A>): Promise<A | null> => {
  const over = new AbortController()
  return Promise.race([work, pause(ms, over.signal).then(() => null)]).finally(() => over.abort())
}

/** Waits for the first of several things, and gives the others a signal that aborts then. */
export const firstOf = async (
  signal: AbortSignal,
  waits: (over: AbortSignal) => readonly Promise<unknown>[],
): Promise<void> => {
  const over = new AbortController()
  const stopListening = onAbort(signal, () => over.abort())
  await Promise.race(waits(over.signal)).finally(() => (stopListening(), over.abort()))
}

/** Waits `ms` and then runs `work`, again and again. */
export const repeatUntilAborted = async (
  ms: number,
  signal: AbortSignal,
  work: () => Promise<unknown>,
): Promise<void> => {
  for (await pause(ms, signal); !signal.aborted; await pause(ms, signal)) await work()
}

/** Runs `work` once the earlier work under `key` has ended. An abort while it waits cancels it. */
export const inQueue =
  <A>(queue: KeyedQueue, key: string, work: Fallible<A>, signal?: AbortSignal): Fallible<A> =>
  () =>
    queue(key, work, signal).catch((cause: unknown) =>
      E.left(signal?.aborted ? cancelled : toFailure(cause)),
    )

/** For short work that must not be cut off, not even when the server stops. */
export const neverAborted = new AbortController().signal
