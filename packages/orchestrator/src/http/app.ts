import { limits } from '@baton/shared/internal'
import type { Store } from '@baton/store'
import express from 'express'
import type { Express, RequestHandler, Router } from 'express'
import helmet from 'helmet'
import type { Ports } from '../ports/ports.js'
import { requireToken, sameSiteOnly } from './access.js'
import { readBody } from './body.js'
import type { Handlers } from './handler.js'
import { mountRoutes } from './mount.js'
import { answerErrors, sendProblem } from './problem.js'

/** What is served outside the route table. */
export type Endpoints = Readonly<Record<'events' | 'mcp' | 'worker', RequestHandler>>

export interface AppOptions {
  readonly token: string
  readonly allowedHosts: readonly string[]
  /** The built page. */
  readonly webFolder: string
}

type AppPorts = Ports<'store' | 'tasks' | 'report'>

/** Agents' text is untrusted, so the page may load and send nothing beyond this server. */
const securityHeaders = helmet({
  contentSecurityPolicy: {
    useDefaults: false,
    directives: {
      defaultSrc: ["'self'"],
      imgSrc: ["'self'", 'data:', 'blob:'],
      objectSrc: ["'none'"],
      baseUri: ["'none'"],
      formAction: ["'none'"],
      frameAncestors: ["'none'"],
    },
  },
  strictTransportSecurity: false,
})

const whileStoreIsUp =
  (store: Store): RequestHandler =>
  (request, response, next) =>
    request.path === '/health' || (store.cluster?.isConnected() ?? true)
      ? next()
      : sendProblem(
          response,
          503,
          'The database does not answer. Work is paused, and goes on when it does.',
        )

const api = (
  ports: AppPorts,
  handlers: Handlers,
  events: RequestHandler,
  options: AppOptions,
): Router => {
  const router = express.Router()
  const guard = requireToken(options.token)
  router.use((request, response, next) => {
    response.set('Cache-Control', 'no-store')
    return ['/health', '/ready'].includes(request.path) ? next() : guard(request, response, next)
  })
  router.get('/events', events)
  mountRoutes(router, ports, handlers)
  router.use(({ method, path }, response) =>
    sendProblem(response, 404, `There is no route ${method} /api${path}.`),
  )
  return router
}

export const createApp = (
  ports: AppPorts,
  handlers: Handlers,
  endpoints: Endpoints,
  options: AppOptions,
): Express =>
  express()
    .set('etag', false)
    .use(securityHeaders, sameSiteOnly(options.allowedHosts))
    .use(['/api', '/mcp', '/worker'], whileStoreIsUp(ports.store))
    .use('/worker', endpoints.worker)
    .use('/api', api(ports, handlers, endpoints.events, options))
    .all('/mcp', readBody(limits.requestBytes), endpoints.mcp)
    .use(
      '/assets',
      express.static(`${options.webFolder}/assets`, { immutable: true, maxAge: '1y' }),
    )
    // Every other address without a dot is a page, and the page decides what to show for it.
    .get(/^[^.]*$/, (_request, response) =>
      response.set('Cache-Control', 'no-cache').sendFile('index.html', { root: options.webFolder }),
    )
    .use(({ path }: express.Request, response: express.Response) =>
      sendProblem(response, 404, `There is nothing at ${path}.`),
    )
    .use(answerErrors(ports.report))
