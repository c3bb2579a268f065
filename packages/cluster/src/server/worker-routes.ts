// Any server can serve any turn, so nothing is kept in memory between a worker's requests.
import { promisify } from 'node:util'
import { inboxOf, type Command, type TaskState } from '@baton/domain'
import { createPack, existingCommits, receivePack } from '@baton/git'
import {
  allowHostByRule,
  bearerOf,
  decodeBody,
  endTurnCommand,
  executeOnce,
  fromPromise,
  isFault,
  readBody,
  receiptFor,
  requestPermission,
  requireToken,
  sendFailure,
  sendProblem,
  signalOf,
  turnOfToken,
} from '@baton/orchestrator'
import type { AllPorts, Fallible, RunningTurn } from '@baton/orchestrator'
import { Bytes, list } from '@baton/shared/internal'
import express from 'express'
import type { Response, Router } from 'express'
import * as E from 'fp-ts/lib/Either.js'
import { pipe } from 'fp-ts/lib/function.js'
import * as TE from 'fp-ts/lib/TaskEither.js'
import * as t from 'io-ts'
import * as messages from '../protocol/messages.js'
import type { TurnQueue } from '../protocol/queue.js'
import { storeBatch, takeClaim, takeHeartbeat } from './worker-requests.js'

const BODY_BYTES = 400 * 1024 * 1024

type Decoder<A> = t.Decoder<unknown, A>
type Handle<A> = (body: A) => Fallible<unknown>
type HandleForTurn<A> = (turn: RunningTurn, body: A, signal: AbortSignal) => Fallible<unknown>

const takeReport = (
  ports: AllPorts,
  { task, handoff, id }: RunningTurn,
  { report, key, afterSeq, pack }: messages.ReportRequest,
  signal: AbortSignal,
): Fallible<t.TypeOf<typeof messages.ReportReply>> => {
  const refs = { refFolder: task.id, label: `${id.handoffIndex}-${id.attempt}` }
  const files = pack && { ...refs, commit: pack.commit, pack: Buffer.from(pack.base64, 'base64') }
  const execute = (command: Command): Fallible<TaskState> =>
    executeOnce(ports, task.id, command, key)
  const record = (): Fallible<TaskState> => {
    if (report.type === 'RequestPermission')
      return requestPermission(ports, task, { ...report, ...id }, execute)
    if (report.type !== 'EndTurn') return execute({ ...report, ...id })
    return TE.flatMap(
      fromPromise(() => endTurnCommand(ports, task, handoff, report)),
      execute,
    )
  }
  const receiveFiles = TE.flatMap(
    ports.tasks.open(task.id, ports.server.stopping),
    ({ repoPath }) => (files ? receivePack(repoPath, files, signal) : TE.right(undefined)),
  )
  return pipe(
    files || report.type === 'EndTurn' ? receiveFiles : TE.right(undefined),
    TE.flatMap(record),
    TE.map((after) => ({ ...receiptFor(after), messages: inboxOf(after, id, afterSeq) })),
    // A refusal, such as for a turn that is over, is an answer. A fault makes the worker try again.
    TE.orElseW((failure) => (isFault(failure) ? TE.left(failure) : TE.right(null))),
  )
}

export const workerRouter = (ports: AllPorts, queue: TurnQueue): Router => {
  const { store, tasks, server } = ports
  const router = express.Router()

  const answer = async <A>(
    response: Response,
    codec: Decoder<A>,
    handle: Handle<A>,
  ): Promise<void> => {
    await promisify(readBody(BODY_BYTES))(response.req, response)
    const body = decodeBody(codec, response.req)
    if (E.isLeft(body)) return sendProblem(response, 400, body.left)
    const reply = await handle(body.right)()
    if (E.isLeft(reply)) sendFailure(response, reply.left, ports.report)
    else if (Bytes.is(reply.right)) response.send(Buffer.from(reply.right))
    else response.json(reply.right ?? null)
  }

  /** A route that takes the cluster's token. */
  const workerRoute = <A>(path: string, codec: Decoder<A>, handle: Handle<A>): Router =>
    router.post(path, requireToken(server.token), (_, response) => answer(response, codec, handle))

  /** A route that takes a turn's token. The body is read only if that turn is running. */
  const turnRoute = <A>(path: string, codec: Decoder<A>, handle: HandleForTurn<A>): Router =>
    router.post(path, async (request, response) => {
      const found = await turnOfToken(ports, bearerOf(request))()
      if (E.isLeft(found)) return sendFailure(response, found.left, ports.report)
      const turn = found.right
      if (!turn)
        return sendProblem(
          response,
          messages.TURN_IS_OVER,
          'This token belongs to no running turn.',
        )
      await answer(response, codec, (body) => handle(turn, body, signalOf(response)))
    })

  const storeBatches = TE.traverseArray((batch: messages.ActivityBatch) => storeBatch(ports, batch))
  workerRoute('/heartbeat', messages.Heartbeat, (body) => takeHeartbeat({ ports, queue }, body))
  workerRoute('/claim', messages.Claim, (claim) => takeClaim(ports, claim))
  workerRoute('/activity', list(messages.ActivityBatch), storeBatches)
  turnRoute('/report', messages.ReportRequest, (...request) => takeReport(ports, ...request))
  turnRoute('/pack', messages.PackRequest, ({ task }, { commit, have }, signal) =>
    TE.flatMap(tasks.open(task.id, server.stopping), ({ repoPath }) =>
      TE.flatMap(existingCommits(repoPath, have, signal), (known) =>
        createPack(repoPath, { commit, known }, signal),
      ),
    ),
  )
  turnRoute('/host', t.string, ({ task }, host) => allowHostByRule(ports, task.id, host))
  turnRoute('/attachment', t.string, ({ task }, filename) =>
    fromPromise(async () => (await store.readAttachment(task.id, filename)) ?? new Uint8Array()),
  )
  return router.use((_request, response) =>
    sendProblem(response, 422, 'The worker and the server are different versions of Baton.'),
  )
}
