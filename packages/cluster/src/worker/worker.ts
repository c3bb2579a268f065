import { join } from 'node:path'
import { endLeftovers } from '@baton/agents'
import { pause, poolOf, type Ticket } from '@baton/orchestrator/for-cluster'
import { loadTemporal, type TemporalSettings } from '../temporal.js'
import { openFolders } from './folders.js'
import { bytesIn, serversAt } from './servers.js'
import { takeTurn } from './take-turn.js'
import { startToolRelay, type Savers } from './tool-relay.js'

const GREET_MS = 2000
const GREET_WAIT_MS = 3000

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
  const greet = async (leaving = false): Promise<unknown> => {
    const greeting = JSON.stringify({
      name,
      version,
      providers,
      capacity,
      running,
      draining,
      leaving,
    })
    const reply = await servers.send(
      '/worker/greet',
      token,
      greeting,
      AbortSignal.timeout(GREET_WAIT_MS),
    )
    if (reply.status === 401)
      throw new Error("The server refused the token. Set BATON_TOKEN to the servers' own.")
    return bytesIn(reply)
  }
  // As one that is leaving, so that it is not listed before it can take a turn.
  await greet(true)
  await endLeftovers(machine.turnsFolder)
  const folders = await openFolders(dataDir)
  const savers: Savers = new Map()
  const halted = new AbortController()
  const relay = await startToolRelay(servers, savers)
  const bench = { ...options, servers, folders, machine, savers, mcpUrl: relay.url }
  const take = async (ticket: Ticket, cancelled: AbortSignal): Promise<void> => {
    running += 1
    await takeTurn(bench, ticket, AbortSignal.any([cancelled, halted.signal])).catch(report)
    running -= 1
  }
  const taker = await temporal
    .takeTurns(options.temporal, { ...options, pool: poolOf(providers), take })
    .catch((error: unknown) => {
      relay.close()
      throw error
    })
  const over = new AbortController()
  const keepGreeting = async (): Promise<void> => {
    for (let wasHeard = true; !over.signal.aborted;) {
      await pause(GREET_MS, over.signal)
      wasHeard = await greet(over.signal.aborted).then(
        () => (wasHeard || report('The servers take work again.'), true),
        (error: unknown) => (wasHeard && report(error), false),
      )
    }
  }
  await greet().catch(report)
  const greeting = keepGreeting()
  return {
    ended: taker.ended.finally(() => (over.abort(), relay.close(), greeting)),
    halt: () => halted.abort(),
    drain: () => {
      draining = true
      taker.drain()
    },
  }
}
