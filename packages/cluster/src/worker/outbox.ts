// Sends the activity of all of a worker's turns together, so that a server's requests grow with the
// number of workers, and not with the number of lines.
import { setTimeout as sleep } from 'node:timers/promises'
import { protocol } from '@baton/orchestrator/for-cluster'
import { messageOf } from '@baton/shared/internal'
import { valueIn, type Servers } from './servers.js'

/** The pause between requests grows with the turns that can share one. */
const PAUSE_FOR_A_TURN_MS = 5
const LONGEST_PAUSE_MS = 250
const REQUEST_CHARS = 8 * 1024 * 1024

/** Resolves once a server has answered for the batch, or its turn is `silenced`. */
export type Outbox = (batch: { readonly token: string }, silenced: AbortSignal) => Promise<void>

interface Letter {
  readonly token: string
  readonly json: string
  readonly done: () => void
}

export const outboxFor = (
  servers: Servers,
  token: string,
  turns: () => number,
  report: (error: unknown) => void,
): Outbox => {
  const waiting = new Set<Letter>()
  /** Aborts once nobody waits for the request that is on its way. */
  let wanted: AbortController | null = null

  const sendNext = async (until: AbortSignal): Promise<void> => {
    let chars = 0
    const letters = [...waiting].filter(
      ({ json }, at) => (chars += json.length) <= REQUEST_CHARS || at === 0,
    )
    const body = `[${letters.map(({ json }) => json).join()}]`
    const { again } = await servers
      .send('/worker/activity', token, body, until)
      .then((reply) => valueIn(protocol.Leftover, reply))
      .catch((error: unknown) => {
        if (!until.aborted) report(`The server took no activity: ${messageOf(error)}`)
        return { again: new Array<string>() }
      })
    for (const letter of letters) if (!again.includes(letter.token)) letter.done()
  }

  const keepSending = async (): Promise<void> => {
    while (waiting.size > 0) {
      wanted = new AbortController()
      const pause = sleep(Math.min(turns() * PAUSE_FOR_A_TURN_MS, LONGEST_PAUSE_MS))
      await Promise.all([sendNext(wanted.signal), pause])
    }
    wanted = null
  }

  return (batch, silenced) =>
    new Promise((resolve) => {
      if (silenced.aborted) return resolve()
      const done = (): void => {
        silenced.removeEventListener('abort', done)
        if (waiting.delete(letter) && waiting.size === 0) wanted?.abort()
        resolve()
      }
      const letter = { token: batch.token, json: JSON.stringify(batch), done }
      silenced.addEventListener('abort', done)
      waiting.add(letter)
      if (!wanted) void keepSending()
    })
}
