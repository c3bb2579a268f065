import { onAbort } from '@baton/process'

/** Waits for a shared job. Rejects when the job does, or when `signal` aborts. */
export type JoinJob = (signal: AbortSignal) => Promise<void>

/**
 * Starts a job that several callers can wait for. It goes on while any of them waits. The last
 * caller to leave aborts the job's own signal, and waits until the job has cleaned up.
 */
export const startSharedJob = (job: (signal: AbortSignal) => Promise<void>): JoinJob => {
  const abandoned = new AbortController()
  const finished = job(abandoned.signal)
  let waiting = 0
  return (signal) =>
    new Promise((resolve, reject) => {
      waiting++
      const stopListening = onAbort(signal, () =>
        --waiting > 0 ? reject(signal.reason) : abandoned.abort(),
      )
      void finished.then(resolve, reject).finally(stopListening)
    })
}
