import { once } from 'node:events'
import { createServer, type Server } from 'node:http'
import { homedir, hostname } from 'node:os'
import { join } from 'node:path'
import { endLeftovers, type Environment } from '@baton/process'
import { messageOf } from '@baton/shared/internal'
import type { Store } from '@baton/store'
import * as E from 'fp-ts/lib/Either.js'
import { createApp, type AppOptions } from './http/app.js'
import { activityWriter } from './runtime/activity-writer.js'
import { agentDirectory } from './runtime/agent-directory.js'
import { localDispatcher } from './runtime/dispatcher.js'
import { startScheduler } from './runtime/scheduler.js'
import type { Services } from './runtime/services.js'
import { createTasks } from './runtime/tasks.js'
import { gitWorkspace } from './workspace/workspace.js'
import { workflowDirectory } from './workflows/directory.js'
import { runnerOn } from './workflows/runner.js'
import { keyedQueue } from './runtime/keyed-queue.js'
import type { TurnQueue } from './remote/queue.js'
import { listWorkers, takingWork } from './remote/workers.js'
import { taskHome } from './sharing/task-home.js'
import type { Repositories } from './workspace/repositories.js'

export interface ServerOptions extends AppOptions {
  readonly store: Store
  readonly queue: TurnQueue | null
  readonly repos: Repositories
  /** The built program that runs a workflow's code, and the folder of the built-in workflows. */
  readonly runnerProgram: string
  readonly builtInWorkflows: string
  /** False leaves the unfinished tasks alone, until one is changed or taken up. */
  readonly recovers: boolean
  readonly host: string
  /** 0 takes a free one. */
  readonly port: number
  readonly report: (error: unknown) => void
}

export interface RunningServer {
  readonly url: string
  /** Goes on with one unfinished task. */
  readonly takeUp: (taskId: string) => Promise<void>
  /** Stops the turns so that the next start continues them. The caller closes the store. */
  readonly stop: () => Promise<void>
}

const listen = async (
  server: Server,
  { host, port }: ServerOptions,
): Promise<E.Either<string, string>> => {
  try {
    await once(server.listen(port, host), 'listening')
  } catch (error) {
    return E.left(
      messageOf(error).includes('EADDRINUSE')
        ? `Port ${port} is already in use. Stop what uses it, or choose another with --port.`
        : `Cannot listen on ${host}, port ${port}: ${messageOf(error)}.`,
    )
  }
  const address = server.address()
  const name =
    host === '0.0.0.0' || host === '::' ? '127.0.0.1' : host.includes(':') ? `[${host}]` : host
  return E.right(`http://${name}:${typeof address === 'object' ? address?.port : port}`)
}

const assemble = (
  options: ServerOptions,
  url: string,
  turnsFolder: string,
  stopping: AbortSignal,
): Services => {
  const { store, queue, repos, dataDir, repo, report } = options
  const now = (): string => new Date().toISOString()
  const machine = { env: process.env, turnsFolder }
  const agents = agentDirectory(store, {
    home: homedir(),
    dataDir,
    repo,
    env: machine.env,
    addressOf: repos.addressOf,
    providersOffered: async () =>
      queue
        ? takingWork(await listWorkers(store)).flatMap(({ providers }) => providers)
        : undefined,
  })
  const worktrees = keyedQueue()
  const runner = runnerOn(machine, options.runnerProgram)
  return {
    store,
    tasks: createTasks(store, taskHome(repos, store.cluster, dataDir), now, report),
    agents,
    workflows: workflowDirectory({
      runner,
      dataDir,
      builtIn: options.builtInWorkflows,
      isTrusted: agents.isTrusted,
    }),
    workspace: gitWorkspace(dataDir),
    inWorktree: (taskId, side, job) => worktrees(`${taskId} ${side}`, job),
    dispatcher: localDispatcher(machine, options.maxAgents),
    activity: activityWriter(store, report, stopping),
    machine,
    repos,
    queue,
    name: store.cluster && `${hostname()}:${new URL(url).port}`,
    secret: options.token,
    mcpUrl: `${url}/mcp`,
    now,
    report,
  }
}

const wantsTraces = ({
  OTEL_SDK_DISABLED,
  OTEL_TRACES_EXPORTER: exporters,
  ...env
}: Environment): boolean =>
  OTEL_SDK_DISABLED?.toLowerCase() !== 'true' &&
  Boolean(
    exporters
      ? /\botlp\b/.test(exporters)
      : env.OTEL_EXPORTER_OTLP_ENDPOINT || env.OTEL_EXPORTER_OTLP_TRACES_ENDPOINT,
  )

/** Serves a data folder that the caller has locked, and goes on with its unfinished tasks. */
export const startServer = async (
  options: ServerOptions,
): Promise<E.Either<string, RunningServer>> => {
  const turnsFolder = join(options.dataDir, 'turns')
  await endLeftovers(turnsFolder)
  const server = createServer()
  const listening = await listen(server, options)
  if (E.isLeft(listening)) return listening

  const url = listening.right
  const stopping = new AbortController()
  const services = assemble(options, url, turnsFolder, stopping.signal)
  const allowedHosts = [...options.allowedHosts, new URL(url).hostname]
  server.on('request', createApp(services, { ...options, allowedHosts }))
  const { env } = services.machine
  const stopTracing = wantsTraces(env)
    ? await (
        await import('./runtime/tracing.js')
      ).startTracing(services.tasks, env, options.version, options.report)
    : null
  const scheduler = startScheduler(services)
  options.store.rebuildProjections().catch(options.report)
  // One damaged task must not keep the others from going on.
  if (options.recovers && !options.store.cluster)
    for (const taskId of await options.store.busyTasks())
      await scheduler.look(taskId).catch(options.report)
  return E.right({
    url,
    takeUp: scheduler.look,
    stop: async () => {
      stopping.abort()
      await scheduler.stop()
      await services.activity.flush()
      await stopTracing?.()
      server.close().closeAllConnections()
      await once(server, 'close')
    },
  })
}
