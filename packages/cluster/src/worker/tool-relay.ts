// The address at which a worker's agents call Baton's tools. Unlike an agent, it can change servers.
import { randomUUID } from 'node:crypto'
import { once } from 'node:events'
import { createServer, type IncomingMessage } from 'node:http'
import { buffer } from 'node:stream/consumers'
import { signalOf } from '@baton/orchestrator'
import { portOf, type Relay } from '@baton/process'
import { messageOf } from '@baton/shared/internal'
import * as E from 'fp-ts/lib/Either.js'
import { pipe } from 'fp-ts/lib/function.js'
import * as TE from 'fp-ts/lib/TaskEither.js'
import type { WorkerContext } from './context.js'
import type { Reply } from './servers.js'

type RelayPorts = Pick<WorkerContext, 'send' | 'turns'>

/** It adds no right of its own: a call goes on with the agent's token. */
const forward = (
  { send, turns }: RelayPorts,
  request: IncomingMessage,
  signal: AbortSignal,
): TE.TaskEither<string, Reply> => {
  const token = request.headers.authorization?.replace(/^Bearer +/i, '') ?? ''
  const query = /\?.*/.exec(request.url ?? '')?.[0] ?? ''
  return pipe(
    TE.tryCatch(() => buffer(request), messageOf),
    // A recorded call stands even if this worker is then lost, so the files go first.
    TE.tap(
      (body) => (body.includes('tools/call') && turns.get(token)?.saveFiles) || TE.right(null),
    ),
    TE.flatMap((body) => send(`/mcp${query}`, token, body, signal, randomUUID())),
  )
}

/** It lasts as long as the process, but does not keep that alive. */
export const startToolRelay = async (worker: RelayPorts): Promise<Relay> => {
  const answer: Relay['answer'] = async (request, response) => {
    if (request.method !== 'POST') return response.writeHead(405, { allow: 'POST' }).end()
    const reply = await forward(worker, request, signalOf(response))()
    if (E.isLeft(reply))
      return response.writeHead(502).end(`The call was not recorded. ${reply.left}`)
    const { status, bytes } = reply.right
    return response.writeHead(status, { 'content-type': 'application/json' }).end(bytes)
  }
  const relay = createServer(answer)
  await once(relay.listen(0, '127.0.0.1').unref(), 'listening')
  return { url: `http://127.0.0.1:${portOf(relay)}/mcp`, answer }
}
