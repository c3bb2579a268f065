import { once } from 'node:events'
import { setTimeout as delay } from 'node:timers/promises'
import { onAbort } from '@baton/process'
import { decode, EventsQuery, limits } from '@baton/shared/internal'
import type { LogRow } from '@baton/store'
import type { RequestHandler, Response } from 'express'
import * as E from 'fp-ts/lib/Either.js'
import { signalOf } from '../../http/body.js'
import { sendProblem } from '../../http/problem.js'
import { eventsOf, IDS_PER_ROW, type EventPorts } from './stream-events.js'

const HEARTBEAT_MS = 15_000
/** A client that reads nothing for this long is dropped. It catches up when it reconnects. */
const STALL_MS = 30_000
const WRITE_CHARS = 64 * 1024
/** The pause after a page. It lets other requests in, and a busy log be read many commits at a time. */
const PAGE_PAUSE_MS = 4
/** A workflow can take a thousand steps a second, and reading them as they come would slow it down. */
const STEPS_PAUSE_MS = 30

const isStep = (row: LogRow): boolean => row.kind === 'fact' && row.entry.fact.type === 'Journaled'

/** One step is two rows, and after a full page there is more to read already. */
const pauseAfter = (rows: readonly LogRow[]): number =>
  rows.length > 2 && rows.length < limits.pageItems && rows.every(isStep)
    ? STEPS_PAUSE_MS
    : PAGE_PAUSE_MS

const write = async (response: Response, text: string, closed: AbortSignal): Promise<void> => {
  if (text === '' || closed.aborted || response.write(text)) return
  const timer = setTimeout(() => response.destroy(), STALL_MS)
  await once(response, 'drain', { signal: closed }).catch(() => null)
  clearTimeout(timer)
}

/** Each client reads the log at its own pace, so nothing is queued in memory for a slow one. */
const follow = async (
  ports: EventPorts,
  response: Response,
  query: EventsQuery,
  lastId: number,
): Promise<void> => {
  const { store } = ports
  const closed = signalOf(response)
  // The socket knows before the response does, and by then the store may have closed.
  const isOpen = (): boolean => !closed.aborted && response.socket?.destroyed === false
  let wake = (): void => undefined
  // A page may have hundreds of facts of one task. Its summary is read again only after a change.
  const summaries = new Map<string, ReturnType<typeof store.readSummary>>()
  const readSummary: typeof store.readSummary = (id) => {
    const summary = summaries.get(id) ?? store.readSummary(id)
    if (!store.cluster) summaries.set(id, summary)
    return summary
  }
  const unwatch = store.watch(() => (summaries.clear(), wake()))
  const heartbeat = setInterval(() => response.write(':\n\n'), HEARTBEAT_MS)
  onAbort(closed, () => wake())

  try {
    for (let after = Math.floor(lastId / IDS_PER_ROW) - 1; isOpen();) {
      const grown = new Promise<void>((resolve) => (wake = resolve))
      const { rows, reached } = await store.readLog({ ...query, after })
      let text = ''
      for (const row of rows) {
        if (!isOpen()) return
        for (const event of await eventsOf(
          ports,
          row,
          (query.focus ?? row.taskId) === row.taskId,
          readSummary,
        ))
          if (event.id > lastId) text += `id: ${event.id}\ndata: ${JSON.stringify(event)}\n\n`
        if (text.length < WRITE_CHARS) continue
        await write(response, text, closed)
        text = ''
      }
      await write(response, text, closed)
      after = reached
      summaries.clear()
      await (rows.length === 0 ? grown : delay(pauseAfter(rows)))
    }
  } finally {
    unwatch()
    clearInterval(heartbeat)
  }
}

export const eventStream =
  (ports: EventPorts): RequestHandler =>
  async (request, response) => {
    const query = decode(EventsQuery, { ...request.query }, 'the query')
    const resumeAt = request.get('last-event-id')
    if (E.isLeft(query)) return sendProblem(response, 400, query.left)
    if (resumeAt && !/^\d{1,15}$/.test(resumeAt))
      return sendProblem(response, 400, 'Last-Event-ID must be the id of an event.')
    const newestId = ((await ports.store.lastPosition()) + 1) * IDS_PER_ROW - 1
    // An id from the future belongs to another store.
    const lastId = Math.min(resumeAt ? Number(resumeAt) : newestId, newestId)
    response.writeHead(200, { 'content-type': 'text/event-stream', 'x-accel-buffering': 'no' })
    // An id with no data is not an event. It tells a client that has seen none where to resume.
    response.write(String(lastId) === resumeAt ? ':\n\n' : `id: ${lastId}\n\n`)
    await follow(ports, response, query.right, lastId)
  }
