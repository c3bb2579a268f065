import { hostname } from 'node:os'
import { join } from 'node:path'
import { pause } from '@baton/orchestrator'
import { endLeftovers } from '@baton/process'
import * as E from 'fp-ts/lib/Either.js'
import { poolOf } from '../protocol/queue.js'
import {
  loadTemporal,
  type TemporalSettings,
  type TurnWorkerOptions,
} from '../protocol/temporal.js'
import type { ClaimedTurn } from './context.js'
import { heartbeatsOf } from './heartbeat.js'
import { createOutbox } from './outbox.js'
import { claimAndRunTurn } from './run-turn.js'
import { serversAt } from './servers.js'
import { startToolRelay } from './tool-relay.js'
import { openWorktreeCache } from './worktree-cache.js'

const POLL_MS = 500
/** How long a worker that has drained waits for Temporal to hear of it. */
const SHUTDOWN_WAIT_MS = 5000

export interface WorkerOptions {
  readonly name: string
  readonly version: string
  readonly dataDir: string
  readonly serverUrls: readonly string[]
  readonly token: string
  readonly providers: readonly string[]
  readonly capacity: number
  readonly snapshotMs: number
  readonly drainMs: number
  readonly temporal: TemporalSettings
  readonly report: (error: unknown) => void
}

export interface RunningWorker {
  /** Resolves once it has drained, and rejects if Temporal's worker fails. */
  readonly ended: Promise<void>
  /** Takes no more turns, and lets those that are running end. */
  readonly drain: () => void
  /** Stops the running turns, which send their files and go on elsewhere. */
  readonly halt: () => void
}

/** Rejects with one clear line when a package, Temporal or every server is missing. */
export const startWorker = async (options: WorkerOptions): Promise<RunningWorker> => {
  const { name, version, dataDir, token, providers, capacity, report } = options
  const temporal = await loadTemporal()
  const servers = serversAt(options.serverUrls)
  const machine = { env: process.env, turnsFolder: join(dataDir, 'turns') }
  let [running, draining] = [0, false]
  const turns = new Map<string, ClaimedTurn>()
  const heartbeats = heartbeatsOf({ servers, token, turns, report }, () => ({
    name,
    version,
    providers,
    capacity,
    running,
    draining,
    namespace: options.temporal.namespace,
    place: `${hostname()}:${dataDir}`,
  }))
  // It says that it is leaving, so that it is checked but not listed before it can take a turn.
  const accepted = await heartbeats.send(true)()
  if (E.isLeft(accepted)) throw new Error(accepted.left)
  await endLeftovers(machine.turnsFolder)
  const worktrees = await openWorktreeCache(dataDir)
  const halted = new AbortController()
  const relay = await startToolRelay({ servers, turns })
  const outbox = createOutbox(servers, token, () => running, report)
  const context = { ...options, servers, worktrees, machine, turns, outbox, mcpUrl: relay.url }

  const runTurn: TurnWorkerOptions['runTurn'] = async (ticket, cancelled, heartbeatMs) => {
    if (halted.signal.aborted) return
    running += 1
    await claimAndRunTurn(
      context,
      ticket,
      AbortSignal.any([cancelled, halted.signal]),
      heartbeatMs,
    ).catch(report)
    running -= 1
  }
  const turnWorker = await temporal
    .startTurnWorker(options.temporal, { ...options, pool: poolOf(providers), runTurn })
    .catch((error: unknown) => {
      relay.close()
      throw error
    })
  const over = new AbortController()
  E.mapLeft(report)(await heartbeats.send(false)())
  const lastHeartbeat = heartbeats.keepSending(over.signal)
  /** Temporal's own worker never ends while Temporal is away, so this ends the wait without it. */
  const drained = async (): Promise<void> => {
    for (
      let idleMs = 0;
      idleMs < SHUTDOWN_WAIT_MS && !over.signal.aborted;
      await pause(POLL_MS, over.signal)
    )
      idleMs = draining && running === 0 ? idleMs + POLL_MS : 0
  }
  /** The running turns send their files before the fault is passed on. */
  const giveUp = async (error: unknown): Promise<never> => {
    halted.abort()
    while (running > 0) await pause(POLL_MS, over.signal)
    throw error
  }
  return {
    ended: Promise.race([turnWorker.ended.catch(giveUp), drained()]).finally(
      () => (over.abort(), relay.close(), lastHeartbeat),
    ),
    halt: () => halted.abort(),
    drain: () => {
      draining = true
      turnWorker.drain()
    },
  }
}
