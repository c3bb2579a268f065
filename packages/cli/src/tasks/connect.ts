// What a task command does first: reach a server, and find its task or repository there.
import { findRepository, isGitUrl } from '@baton/git'
import { neverAborted } from '@baton/orchestrator'
import * as E from 'fp-ts/lib/Either.js'
import * as TE from 'fp-ts/lib/TaskEither.js'
import { printStatus, reportFailure, usageError } from '../core/terminal.js'
import { findTask, request, type Attempt, type TaskParams } from './request.js'
import { inSession, type Session, type SessionOptions } from './session.js'

/** Runs a command in a session, prints its failure if it has one, and returns its exit code. */
export const withSession = async (
  options: SessionOptions,
  run: (session: Session) => Attempt<number>,
): Promise<number> =>
  E.getOrElse(reportFailure)(await inSession(options, (session) => run(session)()))

export const withTask = (
  typedId: string,
  options: SessionOptions,
  run: (session: Session, params: TaskParams) => Attempt<number>,
): Promise<number> =>
  withSession(options, (session) =>
    TE.flatMap(findTask(session, typedId), (params) => run(session, params)),
  )

/** The repository of --repo, which becomes trusted, or else the one around the current folder. */
export const chooseRepo =
  (session: Session, { repo, url }: SessionOptions): Attempt<string | undefined> =>
  async () => {
    if (url || (repo && isGitUrl(repo))) return E.right(repo)
    const found = await findRepository(repo ?? '.', neverAborted)()
    if (E.isLeft(found)) {
      if (repo !== undefined) return E.left(usageError(found.left.detail))
      printStatus(
        `${found.left.detail} Until then, tasks get the server's repository or an empty one.`,
      )
      return E.right(undefined)
    }
    const inspected = await request(session, 'inspectRepo', { query: { path: found.right } })()
    if (E.isLeft(inspected)) return inspected
    const { path, trusted, hasSettings } = inspected.right
    if (trusted || !hasSettings) return E.right(path)
    if (repo !== undefined) {
      const trust = await request(session, 'trustRepo', { body: { path, trusted: true } })()
      if (E.isLeft(trust)) return trust
    }
    const notTrusted = `The server does not trust ${path}, so its commands and workflows are skipped. To trust it, give it as --repo.`
    printStatus(repo === undefined ? notTrusted : `The server now trusts ${path}.`)
    return E.right(path)
  }
