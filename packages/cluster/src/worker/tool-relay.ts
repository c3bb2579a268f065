// The address that a worker's agents call tools at. It outlasts any one server, which they would not.
import { randomUUID } from 'node:crypto'
import { once } from 'node:events'
import { createServer } from 'node:http'
import { buffer } from 'node:stream/consumers'
import type { Servers } from './servers.js'
import { messageOf } from '@baton/shared/internal'

/** For each running turn's token, the function that sends its files to a server. */
export type Savers = Map<string, () => Promise<void>>

/** A call stands once it is recorded, even if the worker is then lost, so the files go first. */
export const startToolRelay = async (
  servers: Servers,
  savers: Savers,
): Promise<{ readonly url: string; readonly close: () => void }> => {
  const relay = createServer((request, response) => {
    const gone = new AbortController()
    response.once('close', () => gone.abort())
    if (request.method !== 'POST') return void response.writeHead(405, { allow: 'POST' }).end()
    // It adds no right of its own: the call goes on with the agent's token.
    const token = request.headers.authorization?.replace(/^Bearer +/i, '') ?? ''
    buffer(request)
      .then(async (body) => (body.includes('tools/call') && (await savers.get(token)?.()), body))
      .then((body) =>
        servers.send(
          `/mcp${/\?.*/.exec(request.url ?? '')?.[0] ?? ''}`,
          token,
          body,
          gone.signal,
          randomUUID(),
        ),
      )
      .then(
        ({ status, bytes }) =>
          response.writeHead(status, { 'content-type': 'application/json' }).end(bytes),
        (error: unknown) =>
          response.writeHead(502).end(`The call was not recorded. ${messageOf(error)}`),
      )
  }).listen(0, '127.0.0.1')
  await once(relay, 'listening')
  const address = relay.address()
  return {
    url: `http://127.0.0.1:${typeof address === 'object' ? address?.port : ''}/mcp`,
    close: () => relay.close().closeAllConnections(),
  }
}
