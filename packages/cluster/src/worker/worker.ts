import { join } from 'node:path'
import { pause } from '@baton/orchestrator'
import { endLeftovers } from '@baton/process'
import * as E from 'fp-ts/lib/Either.js'
import { loadTemporal, type RunTicket } from '../protocol/queue.js'
import type { ClaimedTurn, WorkerContext, WorkerOptions } from './context.js'
import { sendHeartbeat, sendHeartbeats } from './heartbeat.js'
import { createOutbox } from './outbox.js'
import { claimAndRunTurn } from './run-turn.js'
import { senderTo } from './servers.js'
import { startToolRelay } from './tool-relay.js'
import { openWorktreeCache } from './worktree-cache.js'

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

const openContext = async (options: WorkerOptions): Promise<WorkerContext> => {
  const { dataDir, token, report } = options
  const machine = { env: process.env, turnsFolder: join(dataDir, 'turns') }
  const send = senderTo(options.serverUrls)
  const turns = new Map<string, ClaimedTurn>()
  await endLeftovers(machine.turnsFolder)
  const useWorktree = await openWorktreeCache(dataDir)
  const mcpUrl = await startToolRelay({ send, turns })
  const outbox = createOutbox(send, token, () => turns.size, report)
  const state = { turns, running: 0, draining: false }
  return { ...options, ...state, machine, send, useWorktree, mcpUrl, outbox }
}

/** Rejects with one clear line when a package, Temporal or every server is missing. */
export const startWorker = async (options: WorkerOptions): Promise<RunningWorker> => {
  const temporal = await loadTemporal()
  const worker = await openContext(options)
  // It says that it is leaving, so that it is checked but not listed before it can take a turn.
  const accepted = await sendHeartbeat(worker, true)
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
  E.mapLeft(worker.report)(await sendHeartbeat(worker, false))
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
  return {
    ended: Promise.race([turnWorker.ended.catch(giveUp), drained()]).finally(
      () => (over.abort(), lastHeartbeat),
    ),
    halt: () => halted.abort(),
    drain: () => {
      worker.draining = true
      turnWorker.drain()
    },
  }
}
