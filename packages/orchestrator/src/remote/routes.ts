// What a server does for workers. Any server can serve any turn, so none of this is held in memory.
import { basename } from 'node:path'
import { Fact, Bytes, decode, list, latestSnapshot, openHandoff } from '@baton/shared/internal'
import express, { type Request, type RequestHandler, type Router } from 'express'
import * as E from 'fp-ts/lib/Either.js'
import * as t from 'io-ts'
import { refuse, type TurnCommand } from '../core/command.js'
import { bearerOf, requireToken } from '../http/access.js'
import { bytesOf, jsonOf, readBody } from '../http/mount.js'
import { sendProblem, sendRefusal } from '../http/problem.js'
import { decisionIn, receiptFor, requestFor, withFallback } from '../runtime/perform-turn.js'
import { configOf, requireSite } from '../runtime/prepare-worktree.js'
import type { Services } from '../runtime/services.js'
import { andThen, type Outcome } from '../runtime/outcome.js'
import { executeOnce } from '../runtime/tasks.js'
import { callerOf, runningTurn, turnToken, type RunningTurn } from '../runtime/turn-token.js'
import { packOf, present, receive } from '../workspace/packs.js'
import { Asking, Batch, Claim, Greeting, Reporting, Wanted, type Assignment } from './protocol.js'
import { faultOfName, noteWorker } from './workers.js'
import { changedBetween } from '../workspace/diff.js'
import { takeBatches, turnsToStop } from './many-turns.js'

const BODY_BYTES = 400 * 1024 * 1024

/** Begins the turn. The same claim again gets the same answer, and any other is refused. */
const assign = (
  services: Services,
  { ticket, worker, claim }: t.TypeOf<typeof Claim>,
): Promise<Outcome<Assignment>> => {
  const { taskId, ...turn } = ticket
  const begun = services.tasks.hold(taskId, async (state, execute) => {
    if (runningTurn(state, turn)?.claim === claim) return E.right(state)
    const handoff = openHandoff(state, turn.handoffIndex)
    const snapshot = handoff && latestSnapshot(state.files, handoff.side)
    if (!snapshot) return refuse('conflict', 'That turn is over.')
    return execute({ type: 'BeginTurn', ...turn, snapshot, ranOn: worker, claim })
  })
  return andThen(begun, async (state) => {
    const handoff = runningTurn(state, turn)
    const { path, branch, base, snapshot } = requireSite(state, handoff?.side)
    if (!handoff || !snapshot) return refuse('conflict', 'That turn is over.')
    const config = await configOf(services, state.repo)
    return E.right({
      token: turnToken(services.secret, taskId, turn),
      seq: state.seq,
      request: await requestFor(services, state, handoff),
      sessionOn: handoff.sessionOn,
      silenceSeconds: (await services.store.readSettings()).silenceSeconds,
      files: { address: state.address, folder: basename(path), branch, base, snapshot },
      attachments: state.attachments,
      setup: config?.setup ?? null,
      copy: config?.copy ?? [],
    })
  })
}

const takeReport = async (
  services: Services,
  turn: RunningTurn,
  { report, key, pack }: t.TypeOf<typeof Reporting>,
): Promise<unknown> => {
  const { state, taskId, handoffIndex, attempt } = turn
  const handoff = runningTurn(state, turn)
  if ('snapshot' in report && report.snapshot && pack !== null)
    await receive(
      state.repo,
      `${taskId}/${handoffIndex}-${attempt}`,
      report.snapshot,
      Buffer.from(pack, 'base64'),
    )
  if (!handoff) return null
  const command: TurnCommand =
    report.type === 'EndTurn'
      ? {
          ...report,
          handoffIndex,
          attempt,
          ending: await withFallback(services, state.repo, handoff, report),
          changed: await changedBetween(
            state.repo,
            handoff.record.snapshots.before,
            report.snapshot,
          ),
        }
      : { ...report, handoffIndex, attempt }
  return E.fold(() => null, receiptFor)(await executeOnce(services, taskId, command, key))
}

const answer =
  <A>(
    codec: t.Decoder<unknown, A>,
    act: (body: A, request: Request) => Promise<Outcome<unknown>>,
  ): RequestHandler =>
  async (request, response) => {
    const body = E.chain((json) => decode(codec, json, 'the body'))(jsonOf(bytesOf(request)))
    if (E.isLeft(body)) return sendProblem(response, 400, body.left)
    const outcome = await act(body.right, request)
    if (E.isLeft(outcome)) sendRefusal(response, outcome.left)
    else if (Bytes.is(outcome.right)) response.send(Buffer.from(outcome.right))
    else response.json(outcome.right ?? null)
  }

export const workerRoutes = (services: Services, token: string, version: string): Router => {
  const { store, queue } = services
  const turns = new WeakMap<Request, RunningTurn>()
  /** The body is read only after the token, which names the attempt, has been found current. */
  const inTurn = <A>(
    codec: t.Decoder<unknown, A>,
    act: (turn: RunningTurn, body: A) => Promise<unknown>,
  ): RequestHandler[] => [
    async (request, response, next) => {
      const turn = await callerOf(services, bearerOf(request))
      if (!turn) return sendProblem(response, 409, 'This token belongs to no running turn.')
      turns.set(request, turn)
      next()
    },
    readBody(BODY_BYTES),
    answer(codec, async (body, request) => {
      const turn = turns.get(request)
      return E.right(turn && (await act(turn, body)))
    }),
  ]
  const greet = async (greeting: Greeting): Promise<Outcome<unknown>> => {
    const fault =
      greeting.version !== version
        ? `The server is Baton ${version}, and this worker is ${greeting.version}.`
        : greeting.namespace !== queue?.namespace
          ? `The server uses the Temporal namespace ${queue?.namespace}, and this worker uses ${greeting.namespace}.`
          : await faultOfName(store, greeting)
    if (fault) return refuse('unusable', fault)
    await noteWorker(store, greeting)
    return E.right({ stop: await turnsToStop(services, greeting.tokens) })
  }
  const guarded = [requireToken(token), readBody(BODY_BYTES)]
  return express
    .Router()
    .post('/greet', guarded, answer(Greeting, greet))
    .post(
      '/claim',
      guarded,
      answer(Claim, (claim) => assign(services, claim)),
    )
    .post(
      '/report',
      inTurn(Reporting, (turn, body) => takeReport(services, turn, body)),
    )
    .post(
      '/activity',
      guarded,
      answer(list(Batch), async (batches) =>
        E.right({ again: await takeBatches(services, batches) }),
      ),
    )
    .post(
      '/pack',
      inTurn(Wanted, async ({ state: { repo } }, { commit, have }) =>
        packOf(repo, [commit], await present(repo, have)),
      ),
    )
    .post(
      '/attachment',
      inTurn(
        t.string,
        async ({ taskId }, filename) =>
          (await store.readAttachment(taskId, filename)) ?? new Uint8Array(),
      ),
    )
    .post(
      '/decision',
      inTurn(Asking, async ({ taskId }, { permissionId, after }) =>
        decisionIn(await store.readFacts(Fact, taskId, after), permissionId),
      ),
    )
}
