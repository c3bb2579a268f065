// Serves the route table: decodes each request, calls its handler and sends the reply.
import { createHash } from 'node:crypto'
import { routes, type Routes } from '@baton/shared'
import { Bytes, decode, limits, messageOf, parseJson, toTask } from '@baton/shared/internal'
import type { Route } from '@baton/shared/internal'
import express, { type Request, type RequestHandler, type Response, type Router } from 'express'
import * as E from 'fp-ts/lib/Either.js'
import { pipe } from 'fp-ts/lib/function.js'
import * as t from 'io-ts'
import { refuse } from '../core/command.js'
import { keyedQueue, type KeyedQueue } from '../runtime/keyed-queue.js'
import type { Services } from '../runtime/services.js'
import { andThen, type Outcome } from '../runtime/outcome.js'
import type { Call, Handlers } from './handler.js'
import { sendProblem, sendRefusal } from './problem.js'

const MAX_KEY_CHARS = 255

export const readBody = (limit: number): RequestHandler => express.raw({ type: () => true, limit })

export const bytesOf = ({ body }: Request): Buffer =>
  Buffer.isBuffer(body) ? body : Buffer.alloc(0)

/** The decoder drops a byte-order mark. An empty body counts as `{}`. */
export const jsonOf = (bytes: Buffer): E.Either<string, unknown> =>
  pipe(
    E.tryCatch(() => new TextDecoder('utf-8', { fatal: true }).decode(bytes), messageOf),
    E.chain((text) => parseJson(text.trim() || '{}')),
    E.mapLeft((cause) => `The body is not valid JSON: ${cause}`),
  )

const takesBytes = (route: Route): boolean => Object.is(route.body, Bytes)

const decodeCall = (route: Route, request: Request): E.Either<string, Call<Route>> =>
  pipe(
    E.Do,
    E.bind('params', () => decode(t.record(t.string, t.string), { ...request.params })),
    E.bind('query', () => decode(route.query, { ...request.query }, 'the query')),
    E.bind('body', () =>
      pipe(
        takesBytes(route) ? E.right(bytesOf(request)) : jsonOf(bytesOf(request)),
        E.chain((body) => decode(route.body, body, 'the body')),
      ),
    ),
  )

type AnyHandler = (call: Call<Route>) => Promise<Outcome<unknown>>

/** A repeated request changes nothing, and is answered with the task as it is now. */
const once = (
  { store, tasks }: Services,
  byKey: KeyedQueue,
  request: Request,
  run: (keyed?: Call<Route>['request']) => Promise<Outcome<unknown>>,
): Promise<Outcome<unknown>> => {
  const key = request.method === 'POST' ? request.get('idempotency-key') : undefined
  if (!key) return run()
  const hash = createHash('sha256').update(`${request.originalUrl}\n`).update(bytesOf(request))
  const fingerprint = hash.digest('hex')
  return byKey(key, async () => {
    if (key.length > MAX_KEY_CHARS)
      return refuse('malformed', `The Idempotency-Key is longer than ${MAX_KEY_CHARS} characters.`)
    const earlier = await store.findRequest(key)
    if (!earlier) return run({ key, fingerprint })
    return earlier.fingerprint === fingerprint
      ? andThen(tasks.read(earlier.taskId), (state) => E.right(toTask(state)))
      : refuse('unusable', `The Idempotency-Key "${key}" was already used for another request.`)
  })
}

const sendReply = (response: Response, route: Route, reply: unknown): void => {
  response.status(route.status)
  // A download, never a page: an attachment may be HTML.
  if (Bytes.is(reply))
    response.attachment().type('application/octet-stream').send(Buffer.from(reply))
  else response.json(reply)
}

const verbs = { GET: 'get', POST: 'post', PUT: 'put', DELETE: 'delete' } as const

const isRouteName = (name: string): name is keyof Routes => name in routes

export const mountRoutes = (router: Router, services: Services, handlers: Handlers): void => {
  const byKey = keyedQueue()
  for (const name of Object.keys(routes).filter(isRouteName)) {
    const route: Route = routes[name]
    // The types cannot follow that a handler and a route of one name belong together.
    const handler = handlers[name] as AnyHandler
    const limit = takesBytes(route)
      ? limits.attachmentBytes
      : name === 'importTask'
        ? limits.importBytes
        : limits.requestBytes
    router[verbs[route.method]](route.path, readBody(limit), async (request, response) => {
      if (!takesBytes(route) && bytesOf(request).length > 0 && !request.is(['json', '+json']))
        return sendProblem(
          response,
          415,
          'The body must be JSON, sent with "Content-Type: application/json".',
        )
      const call = decodeCall(route, request)
      if (E.isLeft(call)) return sendProblem(response, 400, call.left)
      const outcome = await once(services, byKey, request, (keyed) =>
        handler({ ...call.right, request: keyed }),
      )
      if (E.isLeft(outcome)) sendRefusal(response, outcome.left)
      else sendReply(response, route, outcome.right)
    })
  }
}
