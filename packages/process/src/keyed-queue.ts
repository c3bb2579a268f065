import { onAbort } from './on-abort.js'

/**
 * Runs `job` once every earlier job with the same key has settled.
 *
 * If `signal` aborts while the job waits, the job never runs and the promise rejects at once with
 * the signal's reason. Later jobs still wait for the earlier ones. A job that has begun must watch
 * the signal itself.
 */
export type KeyedQueue = <A>(key: string, job: () => Promise<A>, signal?: AbortSignal) => Promise<A>

export const keyedQueue = (): KeyedQueue => {
  const tails = new Map<string, Promise<void>>()
  return (key, job, signal) =>
    new Promise((resolve, reject) => {
      const stopListening = signal && onAbort(signal, () => reject(signal.reason))
      const tail: Promise<void> = (tails.get(key) ?? Promise.resolve())
        .then(() => {
          stopListening?.()
          signal?.throwIfAborted()
          return job()
        })
        .then(resolve, reject)
        .then(() => {
          if (tails.get(key) === tail) tails.delete(key)
        })
      tails.set(key, tail)
    })
}
