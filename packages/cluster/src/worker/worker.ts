import { hostname } from 'node:os'
import { join } from 'node:path'
import { pause } from '@baton/orchestrator'
import { endLeftovers, findSandboxProblem } from '@baton/process'
import { list } from '@baton/shared/internal'
import * as E from 'fp-ts/lib/Either.js'
import { pipe } from 'fp-ts/lib/function.js'
import * as TE from 'fp-ts/lib/TaskEither.js'
import { Inbox, type Heartbeat } from '../protocol/messages.js'
import { loadTemporal, type RunTicket } from '../protocol/queue.js'
import type { ClaimedTurn, WorkerContext, WorkerOptions } from './context.js'
import { createOutbox } from './outbox.js'
import { claimAndRunTurn } from './run-turn.js'
import { decodeReply, senderTo } from './servers.js'
import { startToolRelay } from './tool-relay.js'
import { openWorktreeCache } from './worktree-cache.js'

const HEARTBEAT_MS = 1000
const REPLY_WAIT_MS = 5000
const POLL_MS = 500
/** How long a worker that has drained waits for Temporal to hear of it. */
const SHUTDOWN_WAIT_MS = 5000

export interface RunningWorker {
  /** Resolves once it has drained, and rejects if Temporal's worker fails. */
  readonly ended: Promise<void>
  /** Takes no more turns, and lets those that are running end. */
  readonly drain: () => void
  /** Stops the running turns, which send their files and go on elsewhere. */
  readonly halt: () => void
}

/** Tells the servers of this worker, and brings back its turns' messages. A Left is for the user. */
const sendHeartbeat = (worker: WorkerContext, leaving: boolean): TE.TaskEither<string, void> => {
  const { name, version, providers, capacity, running, draining, turns } = worker
  const about = { name, version, providers, capacity, running, draining, leaving }
  const heartbeat: Heartbeat = {
    ...about,
    sandboxProblem: worker.sandboxProblem,
    namespace: worker.temporal.namespace,
    place: `${hostname()}:${worker.dataDir}`,
    turns: [...turns].map(([token, turn]) => ({ token, afterSeq: turn.readUpTo() })),
  }
  const body = JSON.stringify(heartbeat)
  return pipe(
    worker.send('/worker/heartbeat', worker.token, body, AbortSignal.timeout(REPLY_WAIT_MS)),
    TE.flatMapEither((reply) =>
      reply.status === 401
        ? E.left("The server refused the token. Set BATON_TOKEN to the servers' own.")
        : decodeReply(list(Inbox), reply),
    ),
    TE.map((inboxes) => inboxes.forEach((it) => turns.get(it.token)?.receive(it.messages))),
  )
}

/** Sends one each second until the signal aborts, and then a last one as leaving. */
const sendHeartbeats = async (worker: WorkerContext, signal: AbortSignal): Promise<void> => {
  // After one miss the next heartbeat goes to another server, so only a second miss is reported.
  for (let misses = 0, leaving = false; !leaving;) {
    await pause(HEARTBEAT_MS, signal)
    leaving = signal.aborted
    const sent = await sendHeartbeat(worker, leaving)()
    if (E.isLeft(sent) && misses === 1) worker.report(sent.left)
    if (E.isRight(sent) && misses > 1) worker.report('The servers take work again.')
    misses = E.isLeft(sent) ? misses + 1 : 0
  }
}

const openContext = async (options: WorkerOptions): Promise<WorkerContext> => {
  const { dataDir, token, report } = options
  const machine = { env: process.env, turnsFolder: join(dataDir, 'turns') }
  const send = senderTo(options.serverUrls)
  const turns = new Map<string, ClaimedTurn>()
  await endLeftovers(machine.turnsFolder)
  const useWorktree = await openWorktreeCache(dataDir)
  const toolRelay = await startToolRelay({ send, turns })
  const outbox = createOutbox(send, token, () => turns.size, report)
  const sandboxProblem = await findSandboxProblem(machine.env)
  const state = { sandboxProblem, turns, running: 0, draining: false }
  return { ...options, ...state, machine, send, useWorktree, toolRelay, outbox }
}

/** Rejects with one clear line when a package, Temporal or every server is missing. */
export const startWorker = async (options: WorkerOptions): Promise<RunningWorker> => {
  const temporal = await loadTemporal()
  const worker = await openContext(options)
  // It says that it is leaving, so that it is checked but not listed before it can take a turn.
  const accepted = await sendHeartbeat(worker, true)()
  if (E.isLeft(accepted)) throw new Error(accepted.left)

  const halted = new AbortController()
  const runTurn: RunTicket = async (ticket, cancelled, heartbeatMs) => {
    if (halted.signal.aborted) return
    const stop = AbortSignal.any([cancelled, halted.signal])
    worker.running += 1
    await claimAndRunTurn(worker, ticket, stop, heartbeatMs).catch(worker.report)
    worker.running -= 1
  }
  const turnWorker = await temporal.startTurnWorker(options, runTurn)
  const over = new AbortController()
  E.mapLeft(worker.report)(await sendHeartbeat(worker, false)())
  const lastHeartbeat = sendHeartbeats(worker, over.signal)
  /** Temporal's own worker never ends while Temporal is away, so this ends the wait without it. */
  const drained = async (): Promise<void> => {
    let idleMs = 0
    while (idleMs < SHUTDOWN_WAIT_MS && !over.signal.aborted) {
      idleMs = worker.draining && worker.running === 0 ? idleMs + POLL_MS : 0
      await pause(POLL_MS, over.signal)
    }
  }
  /** The running turns send their files before the fault is passed on. */
  const giveUp = async (error: unknown): Promise<never> => {
    halted.abort()
    while (worker.running > 0) await pause(POLL_MS, over.signal)
    throw error
  }
  const ended = Promise.race([turnWorker.ended.catch(giveUp), drained()])
  return {
    ended: ended.finally(() => (over.abort(), lastHeartbeat)),
    halt: () => halted.abort(),
    drain: () => {
      worker.draining = true
      turnWorker.drain()
    },
  }
}
