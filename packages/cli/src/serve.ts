import { existsSync } from 'node:fs'
import { expandPath, findRepository, isLoopback, startServer } from '@baton/orchestrator'
import * as E from 'fp-ts/lib/Either.js'
import { claimDataFolder, dataDirAt } from './data-folder.js'
import { installed } from './installation.js'
import { exitCodes, fail, print, report, tell } from './terminal.js'
import { stopSignal } from './stop-signal.js'

export interface ServeOptions {
  readonly port: number
  readonly host: string
  readonly allowedHost?: readonly string[]
  readonly repo?: string
  readonly dataDir?: string
  readonly maxAgents: number
  readonly open: boolean
}

/** What the demo adds. `prepare` runs before the address is printed. */
export interface Demo {
  readonly prepare: (baseUrl: string, token: string) => Promise<void>
}

/** Null when there is no repository, so that tasks which name none get a scratch one. */
const serverRepo = async (
  asked: string | undefined,
  note: (text: string) => void,
): Promise<E.Either<string, string | null>> => {
  const found = await findRepository(asked ?? '.')
  if (E.isRight(found) || (asked !== undefined && !existsSync(expandPath(asked)))) return found
  note(`${found.left} Until then, tasks that name no repository get an empty one.`)
  return E.right(null)
}

const faultOfAccess = (
  { host, allowedHost }: ServeOptions,
  token: string | undefined,
): string | null => {
  if (token !== undefined && !/^[\x21-\x7e]+$/.test(token))
    return 'BATON_TOKEN may hold only ASCII letters, digits and punctuation.'
  return isLoopback(host) || (token && allowedHost)
    ? null
    : `--host ${host} lets other machines run programs on this one, so it needs BATON_TOKEN and --allowed-host NAME.`
}

const openBrowser = async (address: string): Promise<void> => {
  const { default: open } = await import('open')
  const browser = await open(address)
  browser.on('error', () => undefined)
}

export const serve = async (options: ServeOptions, demo?: Demo): Promise<number> => {
  const ownToken = process.env.BATON_TOKEN || undefined
  const fault = faultOfAccess(options, ownToken)
  if (fault) return fail(fault)
  const stopped = stopSignal()
  // One task's fault must not take the other tasks down with it.
  process.on('unhandledRejection', report)
  const claimed = await claimDataFolder(dataDirAt(options.dataDir))
  if (E.isLeft(claimed)) return fail(claimed.left.detail)
  const folder = claimed.right
  try {
    const notes: string[] = []
    const repo = await serverRepo(options.repo, (note) => notes.push(note))
    if (E.isLeft(repo)) return fail(repo.left)
    const token = ownToken ?? folder.token
    const server = await startServer({
      ...options,
      allowedHosts: (options.allowedHost ?? []).map((name) => name.toLowerCase()),
      repo: repo.right,
      dataDir: folder.path,
      store: folder.store,
      ...installed,
      recovers: true,
      demo: demo !== undefined,
      token,
      report,
    })
    if (E.isLeft(server)) return fail(server.left)
    const { url, stop } = server.right
    try {
      await folder.announce(url)
      await demo?.prepare(url, token)
      const address = `${url}/#token=${encodeURIComponent(token)}`
      notes.forEach(tell)
      print(`Baton is running at ${address}`)
      // With no browser to open, the printed address still serves.
      if (options.open && process.stdout.isTTY) openBrowser(address).catch(() => undefined)
      await stopped
      tell(demo ? 'Stopping.' : 'Stopping. Unfinished work goes on at the next start.')
    } finally {
      await stop()
    }
    return exitCodes.done
  } finally {
    await folder.close()
  }
}
