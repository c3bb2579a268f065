import { jsonOrNull, match, messageOf } from '../codec/decode.js'
import { KnownStreamEvent } from '../records/stream.js'
import { Problem } from './route.js'
import type { EventsQuery } from './routes.js'

export type Connection =
  | { readonly type: 'open' }
  | { readonly type: 'lost'; readonly detail: string }
  // The server said no, so trying again would not help.
  | { readonly type: 'refused'; readonly problem: Problem }

export interface FollowOptions {
  readonly query?: EventsQuery
  /** The id of the last event seen. Without it the stream begins now; 0 replays everything. */
  readonly after?: number
  readonly signal: AbortSignal
  /** Events of a kind that this version does not know are passed over. */
  readonly onEvent: (event: KnownStreamEvent) => void
  readonly onConnection?: (connection: Connection) => void
}

const FIRST_RETRY_MS = 250
const LAST_RETRY_MS = 3000
/** The server sends a comment every 15 s, so this much silence means a dead connection. */
const SILENCE_MS = 45_000

const lost = (detail: string): Connection => ({ type: 'lost', detail })

const pause = (ms: number, signal: AbortSignal): Promise<void> =>
  new Promise((resolve) => {
    const done = (): void => {
      clearTimeout(timer)
      signal.removeEventListener('abort', done)
      resolve()
    }
    const timer = setTimeout(done, signal.aborted ? 0 : ms)
    signal.addEventListener('abort', done)
  })

/** Yields each whole message of a server-sent event stream as its fields. */
async function* readMessages(
  body: ReadableStream<Uint8Array>,
): AsyncGenerator<Map<string, string>> {
  const reader = body.getReader()
  const decoder = new TextDecoder()
  let fields = new Map<string, string>()
  let partial = ''
  for (;;) {
    const watchdog = setTimeout(() => void reader.cancel(), SILENCE_MS)
    const { done, value } = await reader.read().finally(() => clearTimeout(watchdog))
    if (done) return
    const lines = decoder.decode(value, { stream: true }).split('\n')
    lines[0] = partial + lines[0]
    partial = lines.pop() ?? ''
    for (const line of lines) {
      const colon = line.indexOf(':')
      if (colon > 0) fields.set(line.slice(0, colon), line.slice(colon + 1).trim())
      if (line.trim() !== '') continue
      yield fields
      fields = new Map()
    }
  }
}

export const followEvents = async (
  url: string,
  headers: Readonly<Record<string, string>>,
  { after, signal, onEvent, onConnection }: FollowOptions,
): Promise<void> => {
  let lastId = after?.toString()
  let retryMs = FIRST_RETRY_MS

  const listen = async (): Promise<Connection> => {
    const resume = lastId === undefined ? null : { 'last-event-id': lastId }
    const reply = await fetch(url, { headers: { ...headers, ...resume }, signal })
    if (!reply.ok || !reply.body) {
      const problem = match(Problem, jsonOrNull(await reply.text()))
      if (problem && reply.status < 500) return { type: 'refused', problem }
      return lost(`The server answered ${reply.status}.`)
    }
    retryMs = FIRST_RETRY_MS
    onConnection?.({ type: 'open' })
    for await (const fields of readMessages(reply.body)) {
      if (signal.aborted) break
      lastId = fields.get('id') ?? lastId
      const event = match(KnownStreamEvent, jsonOrNull(fields.get('data') ?? 'null'))
      if (event) onEvent(event)
    }
    return lost('The server closed the connection.')
  }

  while (!signal.aborted) {
    const end = await listen().catch((error: unknown) => lost(messageOf(error)))
    if (signal.aborted) return
    onConnection?.(end)
    if (end.type === 'refused') return
    await pause(retryMs, signal)
    retryMs = Math.min(retryMs * 2, LAST_RETRY_MS)
  }
}
