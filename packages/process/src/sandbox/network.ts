// A sandbox has a network of its own, with nothing on it. Each way out or in is a Unix socket that is served here.
import { once } from 'node:events'
import { closeSync, mkdirSync, openSync } from 'node:fs'
import { createServer as createWebServer } from 'node:http'
import { connect, createServer, type LookupFunction, type Server, type Socket } from 'node:net'
import { hostMatches, localPortOf } from './hosts.js'
import { createProxy } from './proxy.js'
import { PROXY_PORT, RELAY_PORT, type Relay, type Sandbox } from './sandbox.js'

const LOOPBACK = '127.0.0.1'
/** Node's own quarter of a second would give up on a server that is only busy. */
const CONNECT_MS = 60_000

const passOn = (from: Socket, to: Socket): Socket =>
  from
    .on('error', () => to.destroy())
    .on('close', () => to.destroySoon())
    .pipe(to)

const join = (a: Socket, b: Socket): void => {
  passOn(a, b)
  passOn(b, a)
}

/** A server that listens on localhost may have either address. */
const eitherLoopback: LookupFunction = (_name, _options, found) =>
  process.nextTick(found, null, [
    { address: LOOPBACK, family: 4 },
    { address: '::1', family: 6 },
  ])

const passOnTo = (port: number): Server => {
  const address = {
    host: 'localhost',
    port,
    lookup: eitherLoopback,
    autoSelectFamily: true,
    autoSelectFamilyAttemptTimeout: CONNECT_MS,
  }
  return createServer({ allowHalfOpen: true }, (socket) =>
    join(socket, connect({ ...address, allowHalfOpen: true, noDelay: true })),
  )
}

/** Whatever path is asked for, the request goes to `url`, so the rest of that server stays out of reach. */
const relayTo = ({ url, answer }: Relay): Server => {
  const { host, pathname } = new URL(url)
  return createWebServer((request, response) => {
    request.url = pathname + (/\?.*/.exec(request.url ?? '')?.[0] ?? '')
    request.headers.host = host
    answer(request, response)
  })
}

/** The bridge keeps a spare connection open, and each caller from outside gets the next of those. */
const reverseWay = (): Record<'inside' | 'outside', Server> => {
  const [spares, callers]: [Socket[], Socket[]] = [[], []]
  const queueIn = (queue: Socket[]): Server =>
    createServer({ allowHalfOpen: true }, (socket) => {
      queue.push(socket)
      socket.on('close', () => queue.includes(socket) && queue.splice(queue.indexOf(socket), 1))
      if (queue === spares)
        socket.on('end', () => queue.includes(socket) && socket.destroy()).read(0)
      const [spare, caller] = spares[0] && callers[0] ? [spares.shift(), callers.shift()] : []
      if (spare && caller) join(spare, caller)
    })
  return { inside: queueIn(spares), outside: queueIn(callers) }
}

/** Serves the sockets in a new `folder`, and gives the function that closes them. */
export const openNetwork = async (sandbox: Sandbox, folder: string): Promise<() => void> => {
  const { hosts, mayReach, relay, servedPorts = [] } = sandbox
  mkdirSync(folder)
  // A socket's path has at most 107 bytes, so the folder is named by its descriptor.
  const descriptor = openSync(folder, 'r')
  const named = (name: string): { path: string } => ({
    path: `/proc/self/fd/${descriptor}/${name}`,
  })
  const servers: Server[] = []
  const connections = new Set<Socket>()
  const listen = (server: Server, address: object): Promise<unknown> => {
    servers.push(server)
    server.on('connection', (socket) => {
      connections.add(socket)
      socket.on('error', () => undefined).on('close', () => connections.delete(socket))
    })
    return once(server.listen(address), 'listening')
  }
  let isClosed = false
  const close = (): void => {
    // By now the descriptor's number may be another file's.
    if (isClosed) return
    isClosed = true
    for (const server of servers) server.close()
    for (const socket of connections) socket.destroy()
    closeSync(descriptor)
  }

  const isAllowed = async (host: string): Promise<boolean> =>
    hosts.some((pattern) => hostMatches(pattern, host)) || mayReach(host)
  try {
    await listen(createProxy(isAllowed), named(`out-${PROXY_PORT}`))
    if (relay) await listen(relayTo(relay), named(`out-${RELAY_PORT}`))
    for (const port of new Set(hosts.flatMap((host) => localPortOf(host) ?? [])))
      await listen(passOnTo(port), named(`out-${port}`))
    for (const port of servedPorts) {
      const { inside, outside } = reverseWay()
      await listen(inside, named(`in-${port}`))
      await listen(outside, { host: LOOPBACK, port })
    }
    return close
  } catch (error) {
    close()
    throw error
  }
}
