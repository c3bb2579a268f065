import { promisify } from 'node:util'
import {
  bearerOf,
  decodeBody,
  fromPromise,
  readBody,
  requireToken,
  sendFailure,
  sendProblem,
  signalOf,
  turnOfToken,
} from '@baton/orchestrator'
import type { AllPorts, Fallible, RunningTurn } from '@baton/orchestrator'
import { Bytes, list } from '@baton/shared/internal'
import express from 'express'
import type { RequestHandler, Router } from 'express'
import * as E from 'fp-ts/lib/Either.js'
import * as TE from 'fp-ts/lib/TaskEither.js'
import * as t from 'io-ts'
import {
  ActivityBatch,
  Claim,
  Heartbeat,
  PackRequest,
  ReportRequest,
  TURN_IS_OVER,
} from '../protocol/messages.js'
import type { TurnQueue } from '../protocol/queue.js'
import { storeBatch } from './activity-batches.js'
import { packFor, takeClaim, takeHeartbeat, takeReport } from './worker-requests.js'

const BODY_BYTES = 400 * 1024 * 1024

type Decoder<A> = t.Decoder<unknown, A>
type Handle<Body> = (body: Body, signal: AbortSignal) => Fallible<unknown>
type HandleInTurn<Body> = (
  ports: AllPorts,
  turn: RunningTurn,
  body: Body,
  signal: AbortSignal,
) => Fallible<unknown>

const readAttachment: HandleInTurn<string> = ({ store }, { task }, filename) =>
  fromPromise(async () => (await store.readAttachment(task.id, filename)) ?? new Uint8Array())

export const workerRouter = (ports: AllPorts, queue: TurnQueue): Router => {
  const router = express.Router()

  const answer =
    <A>(codec: Decoder<A>, handle: Handle<A>): RequestHandler =>
    async (request, response) => {
      const body = decodeBody(codec, request)
      if (E.isLeft(body)) return sendProblem(response, 400, body.left)
      const reply = await handle(body.right, signalOf(response))()
      if (E.isLeft(reply)) sendFailure(response, reply.left, ports.report)
      else if (Bytes.is(reply.right)) response.send(Buffer.from(reply.right))
      else response.json(reply.right ?? null)
    }

  /** A route that takes the cluster's token. */
  const workerRoute = <A>(path: string, codec: Decoder<A>, handle: Handle<A>): Router =>
    router.post(path, requireToken(ports.server.token), readBody(BODY_BYTES), answer(codec, handle))

  /** A route that takes a turn's token. The body is read only if that turn is running. */
  const turnRoute = <A>(path: string, codec: Decoder<A>, handle: HandleInTurn<A>): Router =>
    router.post(path, async (request, response, next) => {
      const found = await turnOfToken(ports, bearerOf(request))()
      if (E.isLeft(found)) return sendFailure(response, found.left, ports.report)
      const turn = found.right
      if (!turn)
        return sendProblem(response, TURN_IS_OVER, 'This token belongs to no running turn.')
      await promisify(readBody(BODY_BYTES))(request, response)
      await answer(codec, (body, signal) => handle(ports, turn, body, signal))(
        request,
        response,
        next,
      )
    })

  const storeBatches = TE.traverseArray((batch: ActivityBatch) => storeBatch(ports, batch))
  workerRoute('/heartbeat', Heartbeat, (worker) => takeHeartbeat(ports, queue, worker))
  workerRoute('/claim', Claim, (claim) => takeClaim(ports, claim))
  workerRoute('/activity', list(ActivityBatch), storeBatches)
  turnRoute('/report', ReportRequest, takeReport)
  turnRoute('/pack', PackRequest, packFor)
  turnRoute('/attachment', t.string, readAttachment)
  return router.use((_request, response) =>
    sendProblem(response, 422, 'The worker and the server are different versions of Baton.'),
  )
}
