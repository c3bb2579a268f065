// The address of a preview: a proxy on loopback, which notices its use and lets the page frame it.
import { once } from 'node:events'
import { createServer, type IncomingHttpHeaders, type IncomingMessage } from 'node:http'
import { Socket } from 'node:net'
import { portOf } from '@baton/process'
import { createProxyServer } from 'httpxy'
import { hostNameOf, isLoopback } from '../../http/access.js'

const WRONG_HOST = 'A preview answers only at the address that Baton gave.'
const NO_ANSWER = 'The dev server did not answer. Its log is in Baton.'
const PLAIN_TEXT = { 'content-type': 'text/plain' }

export interface Front {
  readonly url: string
  readonly close: () => void
}

const allowFraming = (headers: IncomingHttpHeaders): void => {
  const policy = headers['content-security-policy']
  delete headers['x-frame-options']
  if (typeof policy === 'string')
    headers['content-security-policy'] = policy.replace(/frame-ancestors[^;,]*;?/gi, '')
}

/** Passes requests and WebSockets on to `target`, and calls `onUse` for each. */
export const openFront = async (target: string, onUse: () => void): Promise<Front> => {
  const proxy = createProxyServer({ target, agent: false, autoRewrite: true })
  proxy.on('proxyRes', ({ headers }) => allowFraming(headers))
  // The Host check stops a site whose name was pointed at this machine.
  const admits = (request: IncomingMessage): boolean =>
    isLoopback(hostNameOf(request.headers)) && (onUse(), true)

  const sockets = new Set<Socket>()
  const server = createServer((request, response) => {
    if (!admits(request)) return void response.writeHead(403, PLAIN_TEXT).end(WRONG_HOST)
    proxy
      .web(request, response)
      .catch(() =>
        response.headersSent
          ? response.destroy()
          : response.writeHead(502, PLAIN_TEXT).end(NO_ANSWER),
      )
  })
    .on('upgrade', (request, socket, head) => {
      if (!(socket instanceof Socket) || !admits(request)) return void socket.destroy()
      proxy.ws(request, socket, {}, head).catch(() => socket.destroy())
    })
    .on('connection', (socket) => {
      sockets.add(socket)
      socket.on('error', () => undefined).on('close', () => sockets.delete(socket))
    })
  await once(server.listen(0, '127.0.0.1'), 'listening')

  return {
    url: `http://127.0.0.1:${portOf(server)}`,
    close: () => {
      server.close()
      for (const socket of sockets) socket.destroy()
    },
  }
}
