import type { Client, Problem, ReplyOf, RequestOf, Routes, TaskSummary } from '@baton/shared'
import * as E from 'fp-ts/lib/Either.js'
import * as TE from 'fp-ts/lib/TaskEither.js'
import { failed, usageError, type Failure } from '../core/terminal.js'
import { SHORT_ID_CHARS } from './describe.js'

export type Attempt<A> = TE.TaskEither<Failure, A>

export const refused = (problem: Problem): Failure => {
  const badToken = "The server refused the token. Set BATON_TOKEN to the server's own."
  return { type: 'refused', problem, message: problem.status === 401 ? badToken : problem.detail }
}

export const request = <Name extends keyof Routes>(
  client: Client,
  route: Name,
  parts: RequestOf<Routes[Name]>,
): Attempt<ReplyOf<Routes[Name]>> => TE.mapLeft(refused)(() => client.call(route, parts))

/** A start that the server finds unusable has a wrong flag, such as an agent that does not exist. */
export const unusableAsUsage: <A>(attempt: Attempt<A>) => Attempt<A> = TE.mapLeft(
  (failure: Failure) =>
    failure.type === 'refused' && failure.problem.status === 422
      ? usageError(failure.message)
      : failure,
)

/** Finds the one task whose id begins with what the user typed. */
export const findTask = (client: Client, typed: string): Attempt<TaskSummary> => {
  const idPrefix = typed.trim().toLowerCase()
  if (idPrefix === '') return TE.left(usageError("The task's id is empty."))
  const matches = request(client, 'listTasks', { query: { idPrefix, limit: 10 } })
  return TE.flatMapEither(matches, ({ items }) => {
    const [first, second] = items
    if (!first)
      return E.left(failed(`No task has an id that begins with "${typed}". See baton list.`))
    if (!second) return E.right(first)
    const ids = items.map(({ id }) => id.slice(0, SHORT_ID_CHARS + idPrefix.length))
    return E.left(usageError(`Several ids begin with "${typed}": ${ids.join(', ')}.`))
  })
}
