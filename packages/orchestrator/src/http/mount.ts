// Serves the route table: decodes each request, calls its handler and sends the reply.
import { createHash } from 'node:crypto'
import { pipeline, Readable } from 'node:stream'
import { keyedQueue, type KeyedQueue } from '@baton/process'
import { decode, routes, type Routes } from '@baton/shared'
import { Bytes, limits, type Route } from '@baton/shared/internal'
import type { KeyedRequest } from '@baton/store'
import { Router, type Request, type Response } from 'express'
import { sequenceS } from 'fp-ts/lib/Apply.js'
import * as E from 'fp-ts/lib/Either.js'
import { pipe } from 'fp-ts/lib/function.js'
import * as TE from 'fp-ts/lib/TaskEither.js'
import * as t from 'io-ts'
import { fail, fromPromise, type Fallible } from '../engine/failure.js'
import { inQueue } from '../engine/waiting.js'
import type { Ports } from '../ports/ports.js'
import { bytesOf, decodeBody, readBody, signalOf } from './body.js'
import { etagOf } from './etags.js'
import type { Call, Handlers } from './handler.js'
import { sendFailure, sendProblem } from './problem.js'
import { findSlip } from './slips.js'

const MAX_KEY_CHARS = 255
const NOT_JSON = 'The body must be JSON, sent with "Content-Type: application/json".'

const takesBytes = (route: Route): boolean => Object.is(route.body, Bytes)

export interface MountPorts extends Ports<'store' | 'report'> {
  /** A task, or any other stream, as the API shows it. */
  readonly describeStream: (id: string) => Fallible<unknown>
}

type Decoded = Omit<Call<Route>, 'signal'>

const decodeCall = (route: Route, request: Request): E.Either<string, Decoded> =>
  pipe(
    takesBytes(route) ? E.right(bytesOf(request)) : decodeBody(t.unknown, request),
    E.tap((body) => {
      // An import is a file that Baton wrote, and a later release may have added any field to it.
      const typed = takesBytes(route) || Object.is(route, routes.importTask) ? {} : body
      const slip = findSlip({ body: [route.body, typed], query: [route.query, request.query] })
      return slip ? E.left(`Nothing was done: ${slip}`) : E.right(null)
    }),
    E.flatMap((body) =>
      sequenceS(E.Apply)({
        params: decode(t.record(t.string, t.string), { ...request.params }),
        query: decode(route.query, { ...request.query }, 'the query'),
        body: decode(route.body, body, 'the body'),
      }),
    ),
  )

/** A request that repeats an Idempotency-Key changes nothing, and gets what the first one changed as it is now. */
const runOnce = (
  { store, describeStream }: MountPorts,
  keys: KeyedQueue,
  request: Request,
  handle: (keyed?: KeyedRequest) => Fallible<unknown>,
): Fallible<unknown> => {
  const key = request.method === 'POST' ? request.get('idempotency-key') : undefined
  if (!key) return handle()
  if (key.length > MAX_KEY_CHARS)
    return fail('malformed', `The Idempotency-Key is longer than ${MAX_KEY_CHARS} characters.`)
  const hash = createHash('sha256').update(`${request.originalUrl}\n`).update(bytesOf(request))
  const fingerprint = hash.digest('hex')
  const answer = pipe(
    fromPromise(() => store.findRequest(key)),
    TE.flatMap((earlier) => {
      if (!earlier) return handle({ key, fingerprint })
      return earlier.fingerprint === fingerprint
        ? describeStream(earlier.taskId)
        : fail('unusable', `The Idempotency-Key "${key}" was already used for another request.`)
    }),
  )
  return inQueue(keys, key, answer)
}

const sendReply = (response: Response, route: Route, reply: unknown, etag?: string): void => {
  response.status(route.status)
  // Bytes are sent as a download and never as a page, since an attachment may be HTML.
  if (Bytes.is(reply))
    response.attachment().type('application/octet-stream').send(Buffer.from(reply))
  // If reading fails half way, the connection is cut, so that the client takes no part for the whole.
  else if (reply instanceof Readable) pipeline(reply, response.type('json'), () => undefined)
  // An ETag covers only what a PUT replaces, so nothing may be cached by it. `json` would answer 304.
  else if (etag)
    response
      .set({ ETag: etag, 'Cache-Control': 'no-store' })
      .type('json')
      .end(JSON.stringify(reply))
  else response.json(reply)
}

const verbs = { GET: 'get', POST: 'post', PUT: 'put', PATCH: 'patch', DELETE: 'delete' } as const

const isRouteName = (name: string): name is keyof Routes => name in routes

export const apiRouter = (ports: MountPorts, handlers: Handlers): Router => {
  const router = Router()
  const keys = keyedQueue()
  for (const name of Object.keys(routes).filter(isRouteName)) {
    const route: Route = routes[name]
    // TypeScript cannot follow that the handler and the route of one name belong together.
    const handler = handlers[name] as (call: Call<Route>) => Fallible<unknown>
    const jsonLimit = name === 'importTask' ? limits.importBytes : limits.requestBytes
    const limit = takesBytes(route) ? limits.attachmentBytes : jsonLimit

    router[verbs[route.method]](route.path, readBody(limit), async (request, response) => {
      if (!takesBytes(route) && bytesOf(request).length > 0 && !request.is(['json', '+json']))
        return sendProblem(response, 415, NOT_JSON)
      const call = decodeCall(route, request)
      if (E.isLeft(call)) return sendProblem(response, 400, call.left)
      const signal = signalOf(response)
      const reply = await runOnce(ports, keys, request, (keyed) =>
        handler({ ...call.right, signal, request: keyed, ifMatch: request.get('if-match') }),
      )()
      if (E.isLeft(reply)) sendFailure(response, reply.left, ports.report)
      else sendReply(response, route, reply.right, etagOf(name, reply.right))
    })
  }
  return router
}
