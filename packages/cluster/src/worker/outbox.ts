// Sends the activity of all of a worker's turns together, so that a server's requests grow with the
// number of workers, and not with the number of lines.
import { setTimeout as sleep } from 'node:timers/promises'
import { onAbort } from '@baton/process'
import * as E from 'fp-ts/lib/Either.js'
import { bytesOfReply, type Send } from './servers.js'

/** The more turns can share a request, the longer the pause between requests. */
const PAUSE_PER_TURN_MS = 5
const LONGEST_PAUSE_MS = 250
const REQUEST_CHARS = 8 * 1024 * 1024

/** Resolves once a server has answered for the batch, or `giveUp` aborts. */
export type Outbox = (batch: object, giveUp: AbortSignal) => Promise<void>

interface WaitingBatch {
  readonly json: string
  readonly done: () => void
}

export const createOutbox = (
  send: Send,
  token: string,
  countTurns: () => number,
  report: (error: unknown) => void,
): Outbox => {
  const waiting = new Set<WaitingBatch>()
  /** For the request that is on its way. It aborts once no batch is waiting. */
  let request: AbortController | null = null

  const sendNext = async (signal: AbortSignal): Promise<void> => {
    let chars = 0
    const batches = [...waiting].filter(
      ({ json }, index) => (chars += json.length) <= REQUEST_CHARS || index === 0,
    )
    const body = `[${batches.map(({ json }) => json).join()}]`
    const sent = E.flatMap(await send('/worker/activity', token, body, signal)(), bytesOfReply)
    if (E.isLeft(sent) && !signal.aborted) report(`The server took no activity: ${sent.left}`)
    for (const { done } of batches) done()
  }

  const keepSending = async (): Promise<void> => {
    while (waiting.size > 0) {
      request = new AbortController()
      const pauseMs = Math.min(countTurns() * PAUSE_PER_TURN_MS, LONGEST_PAUSE_MS)
      await Promise.all([sendNext(request.signal), sleep(pauseMs)])
    }
    request = null
  }

  return (content, giveUp) =>
    new Promise((resolve) => {
      if (giveUp.aborted) return resolve()
      const done = (): void => {
        stopListening()
        if (waiting.delete(batch) && waiting.size === 0) request?.abort()
        resolve()
      }
      const batch = { json: JSON.stringify(content), done }
      const stopListening = onAbort(giveUp, done)
      waiting.add(batch)
      if (!request) void keepSending()
    })
}
