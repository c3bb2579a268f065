// Starts `codex app-server`, for a turn or for a query.
import { describeStartFailure } from '@baton/process'
import { list, nullable, struct } from '@baton/shared/internal'
import * as E from 'fp-ts/lib/Either.js'
import * as t from 'io-ts'
import type { Answer, Query } from '../../turn/queries.js'
import { connect, type Connection, type Reply } from './json-rpc.js'
import { trustFlags, type Place } from './repository-settings.js'

const PAGE_SIZE = 100

export const appServerArgv = (place: Place): readonly string[] => [
  'codex',
  'app-server',
  ...trustFlags(place),
]

export const initialize = async (rpc: Connection): Reply => {
  const clientInfo = { name: 'baton', version: '1' }
  // Plan mode, and the questions that Codex asks in it, are experimental.
  const capabilities = { experimentalApi: true }
  const reply = await rpc.request('initialize', { clientInfo, capabilities }, t.unknown)
  if (E.isRight(reply)) rpc.notify('initialized')
  return reply
}

/** Requests each page of a list. */
export const requestAll = async <A, O>(
  rpc: Connection,
  method: string,
  params: object,
  item: t.Type<A, O>,
): Reply<readonly A[]> => {
  const Page = struct({ data: list(item), nextCursor: nullable(t.string) })
  const items: A[] = []
  const from = async (cursor: string | null): Reply<readonly A[]> => {
    const page = await rpc.request(method, { ...params, cursor, limit: PAGE_SIZE }, Page)
    if (E.isLeft(page)) return page
    items.push(...page.right.data)
    return page.right.nextCursor ? from(page.right.nextCursor) : E.right(items)
  }
  return from(null)
}

/** Runs the program for as long as `ask` takes. */
export const withAppServer = async <A>(
  query: Query,
  ask: (rpc: Connection) => Reply<A>,
): Answer<A> => {
  const program = await query.launch(appServerArgv(query))
  if (E.isLeft(program)) return E.left(describeStartFailure(program.left))
  const rpc = connect(program.right)
  const ready = await initialize(rpc)
  const answer = E.isLeft(ready) ? ready : await ask(rpc)
  await program.right.close()
  return E.isLeft(answer) ? E.left(`Codex failed: ${answer.left.message}`) : answer
}
