// What a server does for workers. Any server can serve any turn, so none of this is held in memory.
import { basename } from 'node:path'
import { Bytes, decode, latestSnapshot, openHandoff, type TaskState } from '@baton/shared/internal'
import express, { type Request, type RequestHandler, type Router } from 'express'
import * as E from 'fp-ts/lib/Either.js'
import * as t from 'io-ts'
import { refuse, type TurnCommand } from '../core/command.js'
import { bearerOf, requireToken } from '../http/access.js'
import { bytesOf, jsonOf, readBody } from '../http/mount.js'
import { sendProblem, sendRefusal } from '../http/problem.js'
import { decisionIn, receiptFor, requestFor, withFallback } from '../runtime/perform-turn.js'
import { configOf, requireSite } from '../runtime/prepare-worktree.js'
import type { Caller, Services } from '../runtime/services.js'
import { andThen, type Outcome } from '../runtime/outcome.js'
import { executeOnce } from '../runtime/tasks.js'
import { callerOf, runningTurn, turnToken } from '../runtime/turn-token.js'
import { commitTree } from '../workspace/git.js'
import { packOf, present, receive } from '../workspace/packs.js'
import { keep } from '../workspace/snapshot.js'
import { Asking, Batch, Claim, Greeting, Reporting, Wanted, type Assignment } from './protocol.js'
import { noteWorker } from './workers.js'
import { changedBetween } from '../workspace/diff.js'

const BODY_BYTES = 400 * 1024 * 1024

type Turn = Caller & { readonly state: TaskState }

const firstSnapshot = async (state: TaskState): Promise<string> => {
  const { repo, base } = requireSite(state)
  return keep(
    repo,
    `${state.id}/start`,
    await commitTree(repo, `${base}^{tree}`, [base], 'Snapshot at the start'),
  )
}

/** Begins the turn. The same claim again gets the same answer, and any other is refused. */
const assign = (
  services: Services,
  { ticket, worker, claim }: t.TypeOf<typeof Claim>,
): Promise<Outcome<Assignment>> => {
  const { taskId, ...turn } = ticket
  const begun = services.tasks.hold(taskId, async (state, execute) => {
    if (runningTurn(state, turn)?.claim === claim) return E.right(state)
    const handoff = openHandoff(state, turn.handoffIndex)
    if (!handoff || !state.files.worktree) return refuse('conflict', 'That turn is over.')
    const snapshot = latestSnapshot(state.files, handoff.side) ?? (await firstSnapshot(state))
    return execute({ type: 'BeginTurn', ...turn, snapshot, ranOn: worker, claim })
  })
  return andThen(begun, async (state) => {
    const handoff = runningTurn(state, turn)
    const { path, branch, base, snapshot } = requireSite(state, handoff?.side)
    if (!handoff || !snapshot) return refuse('conflict', 'That turn is over.')
    return E.right({
      token: turnToken(services.secret, taskId, turn),
      seq: state.seq,
      request: await requestFor(services, state, handoff),
      sessionOn: handoff.sessionOn,
      silenceSeconds: (await services.store.readSettings()).silenceSeconds,
      files: { address: state.address, folder: basename(path), branch, base, snapshot },
      attachments: state.attachments,
      setup: (await configOf(services, state.repo))?.setup ?? null,
    })
  })
}

const takeReport = async (
  services: Services,
  turn: Turn,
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

const takeBatch = async (
  { store, now }: Services,
  turn: Turn,
  { number, events }: t.TypeOf<typeof Batch>,
): Promise<unknown> => {
  const { taskId, handoffIndex, attempt, phaseIndex } = turn
  const mark = { key: `${taskId} ${handoffIndex} ${attempt}`, value: String(number) }
  if (Number(await store.shelf.get('mark', mark.key)) >= number) return null
  const timestamp = now()
  const activity = events.map(({ raw, ...event }) => ({
    ...event,
    raw: raw ?? undefined,
    taskId,
    phaseIndex,
    timestamp,
  }))
  return store.append({ taskId, entries: [], activity, mark })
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
  const { store } = services
  const turns = new WeakMap<Request, Turn>()
  /** The body is read only after the token, which names the attempt, has been found current. */
  const inTurn = <A>(
    codec: t.Decoder<unknown, A>,
    act: (turn: Turn, body: A) => Promise<unknown>,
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
  const greet = async (greeting: Greeting): Promise<Outcome<unknown>> =>
    greeting.version === version
      ? E.right(await noteWorker(store, greeting))
      : refuse(
          'unusable',
          `The server is Baton ${version}, and this worker is ${greeting.version}.`,
        )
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
      inTurn(Batch, (turn, body) => takeBatch(services, turn, body)),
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
        decisionIn(await store.readFacts(taskId, after), permissionId),
      ),
    )
}
