import { setMaxListeners } from 'node:events'

/** Calls `listener` when the signal aborts, or at once if it has. Returns a function that stops listening. */
export const onAbort = (signal: AbortSignal, listener: () => void): (() => void) => {
  // Any number of waits may share one signal, and Node would warn of a leak at the eleventh.
  setMaxListeners(0, signal)
  if (signal.aborted) listener()
  else signal.addEventListener('abort', listener, { once: true })
  return () => signal.removeEventListener('abort', listener)
}

/** Runs `work` under a signal that aborts `graceMs` after `signal` does, or after now if it has. */
export const withGracePeriod = <A>(
  signal: AbortSignal,
  graceMs: number,
  work: (lateSignal: AbortSignal) => Promise<A>,
): Promise<A> => {
  const late = new AbortController()
  const abortLater = (): void => void setTimeout(() => late.abort(signal.reason), graceMs).unref()
  const stopListening = onAbort(signal, abortLater)
  return work(late.signal).finally(stopListening)
}
