import { existsSync } from 'node:fs'
import type { TurnQueue } from '@baton/cluster'
import { expandPath, repositoriesIn } from '@baton/git'
import { isLoopback, neverAborted, startServer } from '@baton/orchestrator'
import * as E from 'fp-ts/lib/Either.js'
import { temporalSettings, type TemporalFlags } from './cluster/temporal-flags.js'
import { openBrowser } from './core/browser.js'
import { claimDataFolder, dataDirAt } from './core/data-folder.js'
import { installed } from './core/installation.js'
import { stopSignal } from './core/stop-signal.js'
import { exitCodes, fail, print, printStatus, report } from './core/terminal.js'

export interface ServeOptions extends TemporalFlags {
  readonly databaseUrl?: string
  readonly temporalAddress?: string
  readonly heartbeatSeconds?: number
  readonly port: number
  readonly host: string
  readonly allowedHost?: readonly string[]
  readonly repo?: string
  readonly dataDir?: string
  readonly maxAgents: number
  readonly open: boolean
  /** The demo's first requests, which are made before the address is printed. */
  readonly prepareDemo?: (baseUrl: string, token: string) => Promise<void>
}

const findAccessProblem = (options: ServeOptions, token: string | undefined): string | null => {
  const { host, allowedHost, databaseUrl } = options
  if (token !== undefined && !/^[\x21-\x7e]+$/.test(token))
    return 'BATON_TOKEN may hold only ASCII letters, digits and punctuation.'
  if (databaseUrl && !token)
    return 'Servers that share a database share a token too. Set BATON_TOKEN, to the same on each.'
  if (isLoopback(host) || (token && allowedHost)) return null
  return `--host ${host} lets other machines run programs on this one, so it needs BATON_TOKEN and --allowed-host NAME.`
}

const STOP_WAIT_MS = 15_000

/** The single user's server never loads this. */
const cluster = (): Promise<typeof import('@baton/cluster')> => import('@baton/cluster')

const openQueue = async (options: ServeOptions): Promise<TurnQueue | null> => {
  const { temporalAddress, heartbeatSeconds = 10 } = options
  if (!temporalAddress) return null
  const temporal = await (await cluster()).loadTemporal()
  const settings = temporalSettings(temporalAddress, options)
  return temporal.openQueue(settings, heartbeatSeconds * 1000, report)
}

const describeQueue = (queue?: { readonly namespace: string | null } | null): string =>
  queue?.namespace ? `through the Temporal namespace ${queue.namespace}` : 'without Temporal'

export const serve = async (options: ServeOptions): Promise<number> => {
  const demo = options.prepareDemo !== undefined
  const ownToken = process.env.BATON_TOKEN || undefined
  const problem = findAccessProblem(options, ownToken)
  if (problem) return fail(problem)
  const stopped = stopSignal()
  // One task's fault must not take the other tasks down with it.
  process.on('unhandledRejection', report)
  const shared = options.databaseUrl
    ? await (await import('@baton/store/postgres')).openPostgresStore(options.databaseUrl, report)
    : undefined
  const claimed = await claimDataFolder(dataDirAt(options.dataDir), shared)
  if (E.isLeft(claimed)) return (await shared?.close(), fail(claimed.left.detail))
  const folder = claimed.right
  let queue: TurnQueue | null = null
  try {
    queue = await openQueue(options)
    const other = await shared?.cluster?.registerServer(queue?.namespace ?? null)
    const mismatch = `Another server on this database runs turns ${describeQueue(other)}, and this one would run them ${describeQueue(queue)}.`
    if (other) return fail(`${mismatch} Give all servers the same Temporal flags.`)
    const repos = repositoriesIn(folder.path)
    const repo = await repos.find(options.repo ?? '.', neverAborted)()
    // A folder that exists but holds no repository is accepted, since it may get one later.
    if (E.isLeft(repo) && options.repo !== undefined && !existsSync(expandPath(options.repo)))
      return fail(repo.left.detail)
    const token = ownToken ?? folder.token
    const server = await startServer({
      ...options,
      allowedHosts: (options.allowedHost ?? []).map((name) => name.toLowerCase()),
      repo: E.isRight(repo) ? repo.right : null,
      dataDir: folder.path,
      store: folder.store,
      ...installed,
      recovers: true,
      workers: queue && (await cluster()).workerPool(queue),
      sharedStore: shared && (await cluster()).sharedStoreOf(shared, repos, report),
      repos,
      demo,
      token,
      report,
    })
    if (E.isLeft(server)) return fail(server.left)
    const { url, stop } = server.right
    try {
      await folder.announce(url, true)
      await options.prepareDemo?.(url, token)
      const address = `${url}/#token=${encodeURIComponent(token)}`
      const meanwhile = 'Until then, tasks that name no repository get an empty one.'
      if (E.isLeft(repo)) printStatus(`${repo.left.detail} ${meanwhile}`)
      // A cluster's token is a secret of many machines, and its servers' output goes to logs.
      const isSecret = ownToken && (shared || queue)
      print(`Baton is running at ${isSecret ? `${url}/#token=$BATON_TOKEN` : address}`)
      if (options.open && process.stdout.isTTY) openBrowser(address)
      await stopped
      printStatus(demo ? 'Stopping.' : 'Stopping. Unfinished work goes on at the next start.')
    } finally {
      // Work that waits for a database that is away is given up, and goes on elsewhere.
      const giveUp = shared && setTimeout(() => void shared.close(), STOP_WAIT_MS)
      await stop().finally(() => clearTimeout(giveUp))
    }
    return exitCodes.done
  } finally {
    await folder.close()
    await queue?.close()
  }
}
