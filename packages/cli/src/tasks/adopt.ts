// `baton adopt`: makes a task of a conversation that began in a program's own terminal.
import type { SessionInfo } from '@baton/shared/internal'
import * as E from 'fp-ts/lib/Either.js'
import { pipe } from 'fp-ts/lib/function.js'
import * as TE from 'fp-ts/lib/TaskEither.js'
import { exitCodes, failed, formatTable, print, printJson, printResult } from '../core/terminal.js'
import { printStatus, sanitize, usageError, type Failure } from '../core/terminal.js'
import { describeStop, minuteOf, titleOf } from './describe.js'
import { request, type Attempt } from './request.js'
import { chooseRepo, withSession, type Session, type SessionOptions } from './session.js'

type AdoptOptions = SessionOptions & { readonly provider?: string; readonly agent?: string }
type Conversation = Pick<SessionInfo, 'provider' | 'sessionId'>

const listConversations = (
  session: Session,
  repo: string | undefined,
  { provider }: AdoptOptions,
): Attempt<readonly SessionInfo[]> => {
  const isWanted = (it: { provider: string }): boolean =>
    [undefined, it.provider].includes(provider?.toLowerCase())
  return pipe(
    request(session, 'listSessions', { query: { repo } }),
    TE.map(({ items, skipped }) => {
      for (const it of skipped.filter(isWanted))
        printStatus(sanitize(`Skipped ${it.provider}: ${it.reason}`))
      return items.filter(isWanted)
    }),
  )
}

const printConversations = (items: readonly SessionInfo[], { json }: SessionOptions): number => {
  const rows = items.map((it) => [
    it.sessionId,
    it.provider,
    minuteOf(it.updatedAt),
    titleOf(it.title),
  ])
  if (json) printJson({ items })
  else if (rows.length === 0) printStatus('No program has a conversation in this repository.')
  else print(formatTable([['ID', 'PROVIDER', 'CHANGED', 'TITLE'], ...rows]))
  return exitCodes.done
}

/** With a provider, an id that is not listed is tried as it is, since a list has only the latest. */
const findConversation = (
  items: readonly Conversation[],
  typed: string,
  provider?: string,
): E.Either<Failure, Conversation> => {
  const id = typed.trim()
  if (id === '') return E.left(usageError("The conversation's id is empty."))
  const exact = items.filter(({ sessionId }) => sessionId === id)
  const begins = ({ sessionId }: Conversation): boolean =>
    sessionId.toLowerCase().startsWith(id.toLowerCase())
  const [first, second] = exact.length > 0 ? exact : items.filter(begins)
  if (second) return E.left(usageError(`Several ids begin with "${id}". See baton adopt.`))
  const found = first ?? (provider && { provider: provider.toLowerCase(), sessionId: id })
  return found
    ? E.right(found)
    : E.left(
        failed(
          `No conversation in this repository has an id that begins with "${id}". See baton adopt.`,
        ),
      )
}

export const adopt = (typed: string | undefined, options: AdoptOptions): Promise<number> =>
  withSession(options, (session) =>
    TE.flatMap(chooseRepo(session, options), (repo) => {
      const listed = listConversations(session, repo, options)
      if (typed === undefined)
        return pipe(
          listed,
          TE.map((items) => printConversations(items, options)),
        )
      return pipe(
        listed,
        TE.flatMapEither((items) => findConversation(items, typed, options.provider)),
        TE.flatMap(({ provider, sessionId }) =>
          request(session, 'adoptSession', {
            body: { provider, sessionId, repo, agentName: options.agent },
          }),
        ),
        TE.map((task) => (printStatus(describeStop(task)), printResult(options, task, task.id))),
      )
    }),
  )
