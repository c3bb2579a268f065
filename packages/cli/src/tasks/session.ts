// How a command reaches the tasks: through the server that is running, or through one of its own.
import { findRepository, repositoriesIn } from '@baton/git'
import { neverAborted, startServer } from '@baton/orchestrator'
import { createClient, type Client } from '@baton/shared'
import { limits } from '@baton/shared/internal'
import * as E from 'fp-ts/lib/Either.js'
import { claimDataFolder, dataDirAt, storedToken, type DataFolder } from '../core/data-folder.js'
import { installed } from '../core/installation.js'
import { report, usageError } from '../core/terminal.js'

export interface SessionOptions {
  readonly dataDir?: string
  readonly url?: string
  readonly repo?: string
  readonly json?: boolean
}

export interface Session extends Client {
  /** True when this process is the server, so that nothing goes on after it has ended. */
  readonly alone: boolean
  /** When alone, goes on with this task, and lets other commands in meanwhile. */
  readonly takeUp: (taskId?: string) => Promise<void>
  readonly close: () => Promise<void>
}

const joined = (baseUrl: string, token: string): Session => ({
  ...createClient({ baseUrl, token: process.env.BATON_TOKEN || token }),
  ...{ alone: false, takeUp: async () => undefined, close: async () => undefined },
})

const ownServer = async (folder: DataFolder, options: SessionOptions): Promise<Session> => {
  const token = process.env.BATON_TOKEN || folder.token
  const server = await startServer({
    ...{ ...installed, token, report, store: folder.store, dataDir: folder.path },
    host: '127.0.0.1',
    port: 0,
    allowedHosts: [],
    maxAgents: limits.agentsAtOnce,
    demo: false,
    recovers: false,
    repos: repositoriesIn(folder.path),
    repo: E.getOrElseW(() => null)(await findRepository(options.repo ?? '.', neverAborted)()),
  })
  if (E.isLeft(server)) throw new Error(server.left)
  const { url, recover, stop } = server.right
  return {
    ...createClient({ baseUrl: url, token }),
    alone: true,
    takeUp: async (taskId) =>
      void (await Promise.all([folder.announce(url), taskId && recover(taskId)])),
    close: () => stop().finally(folder.close),
  }
}

export const openSession = async (options: SessionOptions): Promise<Session> => {
  if (options.url) return joined(options.url, '')
  const dataDir = dataDirAt(options.dataDir)
  const claimed = await claimDataFolder(dataDir)
  if (E.isRight(claimed) && process.env.BATON_DATABASE_URL) {
    await claimed.right.close()
    throw usageError(
      'BATON_DATABASE_URL is set, so the tasks are with a server. Name it with --url.',
    )
  }
  if (E.isRight(claimed)) return ownServer(claimed.right, options)
  if (!claimed.left.url) throw new Error(claimed.left.detail)
  return joined(claimed.left.url, await storedToken(dataDir))
}

export const inSession = async <A>(
  options: SessionOptions,
  use: (session: Session) => Promise<A>,
): Promise<A> => {
  const session = await openSession(options)
  return use(session).finally(session.close)
}
