import { limits } from '@baton/shared/internal'
import express from 'express'
import type { Express, RequestHandler } from 'express'
import helmet from 'helmet'
import { requireToken, sameSiteOnly } from './access.js'
import { readBody } from './body.js'
import type { Handlers } from './handler.js'
import { apiRouter, type MountPorts } from './mount.js'
import { answerErrors, sendProblem } from './problem.js'

/** What is served outside the route table. */
export type Endpoints = Readonly<Record<'events' | 'mcp' | 'worker', RequestHandler>>

export interface AppOptions {
  readonly token: string
  readonly allowedHosts: readonly string[]
  /** The built page. */
  readonly webFolder: string
}

/** Agents' text is untrusted, so the page may load and send nothing beyond this server. */
const directives = {
  defaultSrc: ["'self'"],
  imgSrc: ["'self'", 'data:', 'blob:'],
  // The terminal writes style elements, and style attributes for its colours.
  styleSrc: ["'self'", "'unsafe-inline'"],
  // Each preview has a port of its own.
  frameSrc: ['http://127.0.0.1:*'],
  objectSrc: ["'none'"],
  baseUri: ["'none'"],
  formAction: ["'none'"],
  frameAncestors: ["'none'"],
}
const contentSecurityPolicy = { useDefaults: false, directives }
const securityHeaders = helmet({ contentSecurityPolicy, strictTransportSecurity: false })

const STORE_IS_DOWN = 'The database does not answer. Work is paused, and goes on when it does.'

export const createApp = (
  ports: MountPorts,
  handlers: Handlers,
  endpoints: Endpoints,
  { token, allowedHosts, webFolder }: AppOptions,
): Express => {
  const whileStoreIsUp: RequestHandler = ({ path }, response, next) =>
    path === '/health' || (ports.store.cluster?.isConnected() ?? true)
      ? next()
      : sendProblem(response, 503, STORE_IS_DOWN)
  const guard = requireToken(token)
  const guardApi: RequestHandler = (request, response, next) => {
    response.set('Cache-Control', 'no-store')
    return ['/health', '/ready'].includes(request.path) ? next() : guard(request, response, next)
  }
  const noRoute: RequestHandler = ({ method, path }, response) =>
    sendProblem(response, 404, `There is no route ${method} /api${path}.`)
  const noFile: RequestHandler = ({ path }, response) =>
    sendProblem(response, 404, `There is nothing at ${path}.`)
  // Every address without a dot is a page, as is one that names a user's file or search.
  // The page decides what to show for it.
  const page: RequestHandler = (_request, response) =>
    response.set('Cache-Control', 'no-cache').sendFile('index.html', { root: webFolder })

  return express()
    .set('etag', false)
    .use(securityHeaders, sameSiteOnly(allowedHosts))
    .use(['/api', '/mcp', '/worker'], whileStoreIsUp)
    .use('/worker', endpoints.worker)
    .use('/api', guardApi, apiRouter(ports, handlers).get('/events', endpoints.events).use(noRoute))
    .all('/mcp', readBody(limits.requestBytes), endpoints.mcp)
    .use('/assets', express.static(`${webFolder}/assets`, { immutable: true, maxAge: '1y' }))
    .get(/^[^.]*$|^\/(files|search)\//, page)
    .use(noFile, answerErrors(ports.report))
}
