import { once } from 'node:events'
import { createServer, type RequestListener, type Server } from 'node:http'
import { join } from 'node:path'
import {
  RaceFact,
  raceStream,
  ReplayFact,
  replayStream,
  ScheduleFact,
  scheduleStream,
} from '@baton/domain'
import { createWarmPrograms } from '@baton/agents'
import { endLeftovers, keyedQueue, type Environment } from '@baton/process'
import { messageOf } from '@baton/shared/internal'
import * as E from 'fp-ts/lib/Either.js'
import * as t from 'io-ts'
import { type Ownership, type Scheduler } from './engine/scheduler.js'
import {
  describeStream,
  endpointsOf,
  handlersOf,
  socketsOf,
  startSchedulers,
  startWatchers,
} from './features.js'
import { agentDirectory } from './features/agents/directory.js'
import { programsOn } from './features/models/programs.js'
import { createForges } from './features/repositories/forges.js'
import { standingChecks } from './features/review/standing.js'
import { workflowDirectory } from './features/workflows/directory.js'
import { runnerOn } from './features/workflows/runner.js'
import { createSpares } from './features/worktrees/spares.js'
import { createApp, type AppOptions } from './http/app.js'
import { serveUpgrades } from './http/upgrades.js'
import { activityWriter } from './ports/activity-writer.js'
import { createOccupants } from './ports/occupants.js'
import type { Ports, ServerSettings, WorkerPool } from './ports/ports.js'
import { createTasks, type SharedCommits, type Tasks } from './ports/tasks.js'
import { repeatUntilAborted } from './engine/waiting.js'
import { snapshotRunner } from './features/checks/runner.js'
import { busyOtherStreams, createListedStreams, kindOf } from './ports/stream-kinds.js'

/** What a server needs where several share one store. */
export interface SharedStore {
  readonly commits: SharedCommits
  readonly startOwnership: (tasks: Tasks, look: Scheduler['look'], stop: AbortSignal) => Ownership
}

type Given = Omit<ServerSettings, 'url' | 'answer' | 'stopping'> &
  Ports<'store' | 'repos' | 'report'>

export interface ServerOptions extends Given, AppOptions {
  readonly workers?: WorkerPool | null
  readonly sharedStore?: SharedStore | null
  /** The built program that runs a workflow's code, and the folder of the built-in workflows. */
  readonly runnerProgram: string
  readonly builtInWorkflows: string
  /** False leaves the unfinished tasks alone, until one is changed or given to `recover`. */
  readonly recovers: boolean
  /** 0 takes a free one. */
  readonly port: number
}

export interface RunningServer {
  readonly url: string
  /** Goes on with one unfinished task. */
  readonly recover: (taskId: string) => Promise<void>
  /** Stops the turns so that the next start continues them. The caller closes the store. */
  readonly stop: () => Promise<void>
}

const OTHERS_LOOK_MS = 1000
const INDEX_MS = 10_000

const AddressInUse = t.type({ code: t.literal('EADDRINUSE') })

/** Gives the server's URL. */
const listen = async (
  server: Server,
  options: ServerOptions,
): Promise<E.Either<string, string>> => {
  const { host, port } = options
  try {
    await once(server.listen(port, host), 'listening')
  } catch (error) {
    return E.left(
      AddressInUse.is(error)
        ? `Port ${port} is already in use. Stop what uses it, or choose another with --port.`
        : `Cannot listen on ${host}, port ${port}: ${messageOf(error)}.`,
    )
  }
  const address = server.address()
  const name =
    host === '0.0.0.0' || host === '::' ? '127.0.0.1' : host.includes(':') ? `[${host}]` : host
  return E.right(`http://${name}:${typeof address === 'object' ? address?.port : port}`)
}

const wantsTraces = (env: Environment): boolean => {
  if (env.OTEL_SDK_DISABLED?.toLowerCase() === 'true') return false
  if (env.OTEL_TRACES_EXPORTER) return /\botlp\b/.test(env.OTEL_TRACES_EXPORTER)
  return Boolean(env.OTEL_EXPORTER_OTLP_ENDPOINT || env.OTEL_EXPORTER_OTLP_TRACES_ENDPOINT)
}

/** Serves a data folder that the caller has locked, and goes on with its unfinished tasks. */
export const startServer = async (
  options: ServerOptions,
): Promise<E.Either<string, RunningServer>> => {
  const { store, repos, workers = null, sharedStore, version, report } = options
  const machine = { env: process.env, turnsFolder: join(options.dataDir, 'turns') }
  await endLeftovers(machine.turnsFolder)

  const server = createServer()
  const listening = await listen(server, options)
  if (E.isLeft(listening)) return listening
  const url = listening.right

  const stopping = new AbortController()
  const runner = runnerOn(machine, options.runnerProgram)
  const answer: RequestListener = (request, response) =>
    void server.emit('request', request, response)
  const settings = { ...options, url, answer, stopping: stopping.signal }
  const given = { store, repos, machine, workers, report, server: settings }
  const agents = agentDirectory(given)
  const tasks = createTasks({ ...options, commits: sharedStore?.commits ?? null })
  const workflows = workflowDirectory({ ...options, runner, agents })
  const activity = activityWriter(store, report, stopping.signal)
  const standing = standingChecks({ ...given, tasks })
  const warmPrograms = options.recovers ? createWarmPrograms(report) : null
  tasks.watch(({ state }) => state.status.type === 'cancelled' && void warmPrograms?.end(state.id))
  const spares = options.recovers && !workers ? createSpares({ ...given, agents, tasks }) : null
  const ports = {
    ...given,
    agents,
    programs: programsOn({ ...given, agents }),
    tasks,
    workflows,
    activity,
    standing,
    races: createListedStreams(store, 'race', raceStream, RaceFact),
    replays: createListedStreams(store, 'replay', replayStream, ReplayFact),
    schedules: createListedStreams(store, 'schedule', scheduleStream, ScheduleFact),
    forges: createForges({ agents }, machine.env, options.repo),
    snapshots: snapshotRunner({ ...given, agents, tasks, activity }),
    worktreeQueue: keyedQueue(),
    occupants: createOccupants(report, warmPrograms),
    warmPrograms,
    spares,
  }

  const allowedHosts = [...options.allowedHosts, new URL(url).hostname]
  const app = createApp(
    { ...ports, describeStream: (id) => describeStream(ports, id) },
    handlersOf(ports),
    endpointsOf(ports),
    { ...options, allowedHosts },
  )
  server.on('request', app)
  serveUpgrades(server, ports, socketsOf(ports), { ...options, allowedHosts })

  const tracing = wantsTraces(machine.env) ? await import('./features/tracing/tracing.js') : null
  const stopTracing = await tracing?.startTracing(tasks, machine.env, version, report)
  const look: Scheduler['look'] = (id) => schedulers[kindOf(id)].look(id)
  const schedulers = startSchedulers(
    ports,
    runner,
    sharedStore?.startOwnership(tasks, look, stopping.signal),
  )
  store.rebuildProjections().catch(report)
  // A search tries again, and says if the index is behind.
  void repeatUntilAborted(INDEX_MS, stopping.signal, () =>
    store.updateSearchIndex().catch(() => null),
  )

  // All are read before any goes on, so that each effect sees what the others left half done.
  const unfinished = options.recovers && !sharedStore ? await store.busyTasks() : []
  for (const id of unfinished) await tasks.read(id)()
  const others = options.recovers && !sharedStore ? await busyOtherStreams(store) : []
  for (const id of [...unfinished, ...others]) await look(id)
  // The log tells a server of other servers' changes to tasks alone.
  const lookAtOthers = async (): Promise<unknown> =>
    Promise.all((await busyOtherStreams(store)).map(look))
  if (sharedStore)
    void repeatUntilAborted(OTHERS_LOOK_MS, stopping.signal, () => lookAtOthers().catch(report))

  const stopWatchers = startWatchers(ports, options.recovers)

  return E.right({
    url,
    recover: look,
    stop: async () => {
      stopping.abort()
      await Promise.all([
        ...Object.values(schedulers).map(({ stop }) => stop()),
        ports.occupants.close(),
      ])
      // A turn that has ended meanwhile may have left its program.
      await Promise.all([activity.flush(), stopWatchers(), warmPrograms?.close(), spares?.clean()])
      await stopTracing?.()
      server.close().closeAllConnections()
      await once(server, 'close')
    },
  })
}
