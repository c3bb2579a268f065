// How a command reaches the tasks: through the server that is running, or through one of its own.
import { join } from 'node:path'
import { expandPath, findRepository, isGitUrl, repositoriesIn } from '@baton/git'
import { neverAborted, startServer } from '@baton/orchestrator'
import { createClient, type Client, type TaskSummary } from '@baton/shared'
import { limits } from '@baton/shared/internal'
import * as E from 'fp-ts/lib/Either.js'
import * as TE from 'fp-ts/lib/TaskEither.js'
import { claimDataFolder, dataDirAt, storedToken, type DataFolder } from '../core/data-folder.js'
import { installed } from '../core/installation.js'
import type { CommonFlags } from '../core/program.js'
import { printStatus, report, reportFailure, usageError } from '../core/terminal.js'
import { findTask, request, type Attempt } from './request.js'

export interface SessionOptions extends CommonFlags {
  readonly url?: string
}

export interface Session extends Client {
  readonly url: string
  readonly token: string
  /** True when the server is a `baton serve`, and not some command's own. */
  readonly lasts: boolean
  /** True when this process is the server, so that nothing goes on after it has ended. */
  readonly alone: boolean
  /** When alone, goes on with this task, and lets other commands in meanwhile. */
  readonly takeUp: (taskId?: string) => Promise<void>
  readonly close: () => Promise<void>
}

const joined = (url: string, stored: string, lasts = true): Session => {
  const token = process.env.BATON_TOKEN || stored
  return {
    ...createClient({ baseUrl: url, token }),
    ...{
      url,
      token,
      lasts,
      alone: false,
      takeUp: async () => undefined,
      close: async () => undefined,
    },
  }
}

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
  const takeUp = async (taskId?: string): Promise<void> =>
    void (await Promise.all([folder.announce(url, false), taskId && recover(taskId)]))
  const close = (): Promise<void> => stop().finally(folder.close)
  return {
    ...createClient({ baseUrl: url, token }),
    url,
    token,
    lasts: false,
    alone: true,
    takeUp,
    close,
  }
}

export const openSession = async (options: SessionOptions): Promise<Session> => {
  if (options.url) return joined(options.url, '')
  const dataDir = dataDirAt(options.dataDir)
  const claimed = await claimDataFolder(dataDir)
  if (E.isRight(claimed) && process.env.BATON_DATABASE_URL) {
    await claimed.right.close()
    const advice = 'Name it with --url.'
    throw usageError(`BATON_DATABASE_URL is set, so the tasks are with a server. ${advice}`)
  }
  if (E.isRight(claimed)) return ownServer(claimed.right, options)
  if (!claimed.left.url) throw new Error(claimed.left.detail)
  return joined(claimed.left.url, await storedToken(dataDir), claimed.left.lasts)
}

export const inSession = async <A>(
  options: SessionOptions,
  use: (session: Session) => Promise<A>,
): Promise<A> => {
  const session = await openSession(options)
  return use(session).finally(session.close)
}

/** Runs a command in a session, prints its failure if it has one, and returns its exit code. */
export const withSession = async (
  options: SessionOptions,
  run: (session: Session) => Attempt<number>,
): Promise<number> =>
  E.getOrElse(reportFailure)(await inSession(options, (session) => run(session)()))

export const withTask = (
  typedId: string,
  options: SessionOptions,
  run: (session: Session, task: TaskSummary) => Attempt<number>,
): Promise<number> =>
  withSession(options, (session) =>
    TE.flatMap(findTask(session, typedId), (task) => run(session, task)),
  )

/** Refuses `what` unless a server will still be there after this command has ended. */
export const needsServer = ({ lasts }: Session, what: string): Attempt<void> =>
  lasts
    ? TE.right(undefined)
    : TE.left(usageError(`${what} needs a server that keeps running. Start one with baton serve.`))

/** The repository of --repo, which becomes trusted, or else the current folder. It may be a subfolder. */
export const chooseRepo =
  (session: Session, { repo, url }: SessionOptions): Attempt<string | undefined> =>
  async () => {
    if (url || (repo && isGitUrl(repo))) return E.right(repo)
    const found = await findRepository(repo ?? '.', neverAborted)()
    if (E.isLeft(found)) {
      if (repo !== undefined) return E.left(usageError(found.left.detail))
      const meanwhile = "Until then, tasks get the server's repository or an empty one."
      printStatus(`${found.left.detail} ${meanwhile}`)
      return E.right(undefined)
    }
    const inspected = await request(session, 'inspectRepo', {
      query: { path: expandPath(repo ?? '.') },
    })()
    if (E.isLeft(inspected)) return inspected
    const { path, folder, trusted, hasSettings } = inspected.right
    const chosen = join(path, folder ?? '')
    if (trusted || !hasSettings) return E.right(chosen)
    if (repo !== undefined) {
      const trust = await request(session, 'trustRepo', { body: { path, trusted: true } })()
      if (E.isLeft(trust)) return trust
    }
    const notTrusted = `The server does not trust ${path}, so its commands, workflows and settings for agent programs are skipped. To trust it, give it as --repo.`
    printStatus(repo === undefined ? notTrusted : `The server now trusts ${path}.`)
    return E.right(chosen)
  }
