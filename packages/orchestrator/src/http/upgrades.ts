// Lets WebSockets in, after the checks that every request of the API gets.
import { STATUS_CODES, type IncomingMessage, type Server } from 'node:http'
import type { Duplex } from 'node:stream'
import { onAbort } from '@baton/process'
import { tokenProtocol } from '@baton/shared/internal'
import type { Ports } from '../ports/ports.js'
import { bearerOf, findSiteProblem, isSameSecret } from './access.js'
import type { AppOptions } from './app.js'
import { problemOf } from './problem.js'

const NO_TOKEN = 'The token is missing or wrong. Send it as a bearer token, or as a subprotocol.'

export interface Upgrade {
  readonly request: IncomingMessage
  readonly socket: Duplex
  readonly head: Buffer
}

export interface SocketEndpoint {
  readonly path: RegExp
  /** `params` are the groups of `path`. */
  readonly accept: (upgrade: Upgrade, params: readonly string[]) => Promise<void>
}

const refuse = (socket: Duplex, status: number, detail: string): void => {
  const body = JSON.stringify(problemOf(status, detail))
  const head = [
    `HTTP/1.1 ${status} ${STATUS_CODES[status]}`,
    'Connection: close',
    'Content-Type: application/problem+json',
    `Content-Length: ${Buffer.byteLength(body)}`,
  ]
  socket.end(`${head.join('\r\n')}\r\n\r\n${body}`, () => socket.destroy())
}

/** A browser can set no header of a WebSocket but its subprotocols. */
const hasToken = (request: IncomingMessage, token: string): boolean =>
  isSameSecret(bearerOf(request) ?? '', token) ||
  (request.headers['sec-websocket-protocol'] ?? '')
    .split(',')
    .some((offered) => isSameSecret(offered.trim(), tokenProtocol(token)))

/** Some clients offer HTTP/2 with every request. The server reads such a request again, without the offer. */
const serveAsRequest = (server: Server, { request, socket, head }: Upgrade): void => {
  const headers = Object.entries(request.headersDistinct)
    .filter(([name]) => name !== 'upgrade')
    .flatMap(([name, values = []]) => values.map((value) => `${name}: ${value}\r\n`))
  const start = `${request.method} ${request.url} HTTP/${request.httpVersion}\r\n`
  socket.unshift(Buffer.concat([Buffer.from(`${start}${headers.join('')}\r\n`, 'latin1'), head]))
  server.emit('connection', socket)
}

export const serveUpgrades = (
  server: Server,
  ports: Ports<'server' | 'report'>,
  endpoints: readonly SocketEndpoint[],
  { token, allowedHosts }: AppOptions,
): void =>
  void server.on('upgrade', (request, socket, head) => {
    const upgrade = { request, socket, head }
    const [path = ''] = (request.url ?? '').split('?')
    const endpoint = endpoints.find((it) => it.path.test(path))
    if (!endpoint) return serveAsRequest(server, upgrade)

    // The server no longer looks after this connection.
    const stopListening = onAbort(ports.server.stopping, () => socket.destroy())
    socket.on('error', () => undefined).on('close', stopListening)
    const problem = findSiteProblem(request.headers, allowedHosts)
    if (problem) return refuse(socket, 403, problem)
    if (!hasToken(request, token)) return refuse(socket, 401, NO_TOKEN)
    endpoint.accept(upgrade, endpoint.path.exec(path)?.slice(1) ?? []).catch((error: unknown) => {
      ports.report(error)
      socket.destroy()
    })
  })
