import { limits } from '@baton/shared/internal'
import express, { type Express, type RequestHandler, type Router } from 'express'
import helmet from 'helmet'
import { mcpEndpoint } from '../mcp/endpoint.js'
import type { Services } from '../runtime/services.js'
import { requireToken, sameSiteOnly } from './access.js'
import { eventStream } from './event-stream.js'
import type { ServerFacts } from './handler.js'
import { agentHandlers } from './handlers/agents.js'
import { changeHandlers } from './handlers/changes.js'
import { readHandlers } from './handlers/reads.js'
import { repoHandlers } from './handlers/repos.js'
import { mountRoutes, readBody } from './mount.js'
import { answerErrors, sendProblem } from './problem.js'
import { reviewHandlers } from './handlers/review.js'
import { workerRoutes } from '../remote/routes.js'

export interface AppOptions extends ServerFacts {
  readonly token: string
  readonly allowedHosts: readonly string[]
  /** The built page. */
  readonly webFolder: string
}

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
  ({ store }: Services): RequestHandler =>
  (request, response, next) =>
    request.path === '/health' || (store.cluster?.isConnected() ?? true)
      ? next()
      : sendProblem(
          response,
          503,
          'The database does not answer. Work is paused, and goes on when it does.',
        )

const noWorkers: RequestHandler = (_request, response) =>
  sendProblem(
    response,
    422,
    'This server runs its own turns. Start it with --temporal-address to use workers.',
  )

const api = (services: Services, options: AppOptions): Router => {
  const router = express.Router()
  const guard = requireToken(options.token)
  router.use((request, response, next) => {
    response.set('Cache-Control', 'no-store')
    return ['/health', '/ready'].includes(request.path) ? next() : guard(request, response, next)
  })
  router.get('/events', eventStream(services))
  mountRoutes(router, services, {
    ...readHandlers(services),
    ...changeHandlers(services, options),
    ...reviewHandlers(services, options),
    ...agentHandlers(services, options),
    ...repoHandlers(services, options),
  })
  router.use(({ method, path }, response) =>
    sendProblem(response, 404, `There is no route ${method} /api${path}.`),
  )
  return router
}

export const createApp = (services: Services, options: AppOptions): Express =>
  express()
    .set('etag', false)
    .use(securityHeaders, sameSiteOnly(options.allowedHosts))
    .use(['/api', '/mcp', '/worker'], whileStoreIsUp(services))
    .use(
      '/worker',
      services.queue ? workerRoutes(services, options.token, options.version) : noWorkers,
    )
    .use('/api', api(services, options))
    .all('/mcp', readBody(limits.requestBytes), mcpEndpoint(services, options.version))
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
    .use(answerErrors(services.report))
