import { createHash, timingSafeEqual } from 'node:crypto'
import type { IncomingHttpHeaders, IncomingMessage } from 'node:http'
import type { RequestHandler } from 'express'
import { sendProblem } from './problem.js'

const HOW_TO_SEND =
  'Send "Authorization: Bearer TOKEN", with the token in the address that Baton printed.'

export const isLoopback = (host: string): boolean =>
  /^(localhost|127(\.\d{1,3}){3}|::1|\[::1\])$/i.test(host)

/** The request's Host, without its port. */
export const hostNameOf = ({ host = '' }: IncomingHttpHeaders): string =>
  host.replace(/:\d+$/, '').toLowerCase()

/**
 * The Host check stops a site whose name was pointed at this machine. The Origin check stops any
 * other page, one on another port of localhost included.
 */
export const findSiteProblem = (
  headers: IncomingHttpHeaders,
  allowedHosts: readonly string[],
): string | null => {
  const { host = '', origin } = headers
  const name = hostNameOf(headers)
  if (!isLoopback(name) && !allowedHosts.includes(name))
    return `The Host "${host}" is not this server. Use the address that Baton printed.`
  if (origin !== undefined && origin.replace(/^https?:\/\//, '') !== host)
    return `The Origin "${origin}" is another site, and may not call Baton.`
  return null
}

export const sameSiteOnly =
  (allowedHosts: readonly string[]): RequestHandler =>
  (request, response, next) => {
    const problem = findSiteProblem(request.headers, allowedHosts)
    return problem ? sendProblem(response, 403, problem) : next()
  }

export const bearerOf = (request: IncomingMessage): string | null =>
  /^Bearer +(\S+)$/i.exec(request.headers.authorization ?? '')?.[1] ?? null

const digest = (text: string): Buffer => createHash('sha256').update(text).digest()

export const isSameSecret = (a: string, b: string): boolean => timingSafeEqual(digest(a), digest(b))

export const requireToken =
  (token: string): RequestHandler =>
  (request, response, next) => {
    const given = bearerOf(request)
    if (given !== null && isSameSecret(given, token)) return next()
    response.set('WWW-Authenticate', 'Bearer')
    const cause = given === null ? 'The token is missing.' : 'The token is wrong.'
    sendProblem(response, 401, `${cause} ${HOW_TO_SEND}`)
  }
