import { hostname } from 'node:os'
import { join } from 'node:path'
import { endLeftovers } from '@baton/process'
import { pause, poolOf } from '@baton/orchestrator/for-cluster'
import { loadTemporal, type Taking, type TemporalSettings } from '../temporal.js'
import { openFolders } from './folders.js'
import { serversAt } from './servers.js'
import { takeTurn } from './take-turn.js'
import { startToolRelay, type Savers } from './tool-relay.js'
import { greeterFor } from './greeting.js'
import { outboxFor } from './outbox.js'

const LOOK_MS = 500
/** How long a worker that has drained waits for Temporal to hear of it. */
const FAREWELL_MS = 5000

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
  const stoppers = new Map<string, () => void>()
  const { greet, keepGreeting } = greeterFor({ servers, token, stoppers, report }, () => ({
    name,
    version,
    providers,
    capacity,
    running,
    draining,
    namespace: options.temporal.namespace,
    place: `${hostname()}:${dataDir}`,
  }))
  // As one that is leaving, so that it is not listed before it can take a turn.
  await greet(true)
  await endLeftovers(machine.turnsFolder)
  const folders = await openFolders(dataDir)
  const savers: Savers = new Map()
  const halted = new AbortController()
  const relay = await startToolRelay(servers, savers)
  const outbox = outboxFor(servers, token, () => running, report)
  const bench = {
    ...options,
    servers,
    folders,
    machine,
    savers,
    stoppers,
    outbox,
    mcpUrl: relay.url,
  }
  const take: Taking['take'] = async (ticket, cancelled, heartbeatMs) => {
    if (halted.signal.aborted) return
    running += 1
    await takeTurn(bench, ticket, AbortSignal.any([cancelled, halted.signal]), heartbeatMs).catch(
      report,
    )
    running -= 1
  }
  const taker = await temporal
    .takeTurns(options.temporal, { ...options, pool: poolOf(providers), take })
    .catch((error: unknown) => {
      relay.close()
      throw error
    })
  const over = new AbortController()
  await greet(false).catch(report)
  const greeting = keepGreeting(over.signal)
  /** Temporal's worker does not end while Temporal is away. */
  const drained = async (): Promise<void> => {
    for (
      let idleMs = 0;
      idleMs < FAREWELL_MS && !over.signal.aborted;
      await pause(LOOK_MS, over.signal)
    )
      idleMs = draining && running === 0 ? idleMs + LOOK_MS : 0
  }
  /** The turns send their files before the fault is told. */
  const giveUp = async (error: unknown): Promise<never> => {
    halted.abort()
    while (running > 0) await pause(LOOK_MS, over.signal)
    throw error
  }
  return {
    ended: Promise.race([taker.ended.catch(giveUp), drained()]).finally(
      () => (over.abort(), relay.close(), greeting),
    ),
    halt: () => halted.abort(),
    drain: () => {
      draining = true
      taker.drain()
    },
  }
}
