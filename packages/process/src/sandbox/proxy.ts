// The web proxy through which a sandbox reaches the hosts that it may.
import { lookup, type LookupAddress } from 'node:dns'
import type { Server } from 'node:http'
import { isIP, type LookupFunction, type Socket } from 'node:net'
import { networkInterfaces } from 'node:os'
import { RequestError, Server as Proxy } from 'proxy-chain'
import { getProxyForUrl } from 'proxy-from-env'
import { hostOfUrl } from './hosts.js'

const LOCAL_ADDRESS = /^(::ffff:)?(127|0|169\.254)\.|^(::1?$|fe80:)/i

const isLocal = ({ address }: LookupAddress): boolean =>
  LOCAL_ADDRESS.test(address) ||
  Object.values(networkInterfaces()).some((own) => own?.some((it) => it.address === address))

/** Whoever owns an allowed name could point it at this machine. */
const lookUpElsewhere: LookupFunction = (name, options, callback) =>
  lookup(name, { ...options, all: true }, (error, found = []) => {
    const [first] = found
    if (error || !first || found.some(isLocal))
      callback(error ?? new Error(`${name} leads to this machine.`), '')
    else if (options.all) callback(null, found)
    else callback(null, first.address, first.family)
  })

/** It is not yet listening. It goes through the user's own proxy, if they have one. */
export const createProxy = (mayReach: (host: string) => Promise<boolean>): Server =>
  new Proxy({
    prepareRequestFunction: async ({ hostname, port, isHttp }) => {
      const name = isIP(hostname) === 6 ? `[${hostname}]` : hostname
      const url = `${isHttp ? 'http' : 'https'}://${name}:${port}`
      const host = hostOfUrl(url)
      if (!host || !(await mayReach(host)))
        throw new RequestError(
          `Baton's sandbox does not allow ${host ?? url}. The user can allow it in the task's activity.\n`,
          403,
        )
      const upstreamProxyUrl = getProxyForUrl(url)
      if (upstreamProxyUrl) return { upstreamProxyUrl }
      return hostname === 'localhost' ? {} : { dnsLookup: lookUpElsewhere as typeof lookup }
    },
  }).server
    // The library takes a socket with no address, as a Unix socket is, for one that has closed.
    .prependListener('connection', (socket: Socket) =>
      Object.defineProperty(socket, 'remoteAddress', { value: 'sandbox' }),
    )
