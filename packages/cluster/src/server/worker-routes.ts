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
import type { Request, RequestHandler, Response, Router } from 'express'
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

export const workerRouter = (ports: AllPorts, queue: TurnQueue): Router => {
  const answer = async <A>(
    request: Request,
    response: Response,
    codec: t.Decoder<unknown, A>,
    handle: (body: A) => Fallible<unknown>,
  ): Promise<unknown> => {
    const body = decodeBody(codec, request)
    if (E.isLeft(body)) return sendProblem(response, 400, body.left)
    const reply = await handle(body.right)()
    if (E.isLeft(reply)) return sendFailure(response, reply.left, ports.report)
    return Bytes.is(reply.right)
      ? response.send(Buffer.from(reply.right))
      : response.json(reply.right ?? null)
  }

  /** A request with the cluster's token. */
  const fromWorker = <A>(
    codec: t.Decoder<unknown, A>,
    handle: (body: A, signal: AbortSignal) => Fallible<unknown>,
  ): RequestHandler[] => [
    requireToken(ports.server.token),
    readBody(BODY_BYTES),
    (request, response) =>
      answer(request, response, codec, (body) => handle(body, signalOf(response))),
  ]

  /** A request with a turn's token. Its body is read only if that turn is running. */
  const fromTurn =
    <A>(
      codec: t.Decoder<unknown, A>,
      handle: (
        ports: AllPorts,
        turn: RunningTurn,
        body: A,
        signal: AbortSignal,
      ) => Fallible<unknown>,
    ): RequestHandler =>
    async (request, response, next) => {
      const found = await turnOfToken(ports, bearerOf(request))()
      if (E.isLeft(found)) return sendFailure(response, found.left, ports.report)
      const turn = found.right
      if (!turn)
        return sendProblem(response, TURN_IS_OVER, 'This token belongs to no running turn.')
      readBody(BODY_BYTES)(request, response, (error: unknown) =>
        error
          ? next(error)
          : answer(request, response, codec, (body) =>
              handle(ports, turn, body, signalOf(response)),
            ).catch(next),
      )
    }

  const readAttachment = (
    { store }: AllPorts,
    { task }: RunningTurn,
    filename: string,
  ): Fallible<Uint8Array> =>
    fromPromise(async () => (await store.readAttachment(task.id, filename)) ?? new Uint8Array())

  return express
    .Router()
    .post(
      '/heartbeat',
      fromWorker(Heartbeat, (worker) => takeHeartbeat(ports, queue, worker)),
    )
    .post(
      '/claim',
      fromWorker(Claim, (claim, signal) => takeClaim(ports, claim, signal)),
    )
    .post(
      '/activity',
      fromWorker(
        list(ActivityBatch),
        TE.traverseArray((batch) => storeBatch(ports, batch)),
      ),
    )
    .post('/report', fromTurn(ReportRequest, takeReport))
    .post('/pack', fromTurn(PackRequest, packFor))
    .post('/attachment', fromTurn(t.string, readAttachment))
    .use((_request: Request, response: Response) =>
      sendProblem(
        response,
        422,
        'This worker is another version of Baton than the server. Upgrade it.',
      ),
    )
}
