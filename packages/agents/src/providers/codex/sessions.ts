// Reads the conversations that Codex keeps, and opens one in its terminal.
import { createReadStream } from 'node:fs'
import { createInterface } from 'node:readline'
import { clip, firstLine, jsonOrNull, list, match, nullable, struct } from '@baton/shared/internal'
import * as E from 'fp-ts/lib/Either.js'
import * as t from 'io-ts'
import type { ProgramQueries } from '../../turn/queries.js'
import { requestAll, withAppServer } from './app-server.js'
import { exchangesOf, PastTurn } from './exchanges.js'
import { trustFlags } from './repository-settings.js'

const TITLE_CHARS = 100
const LISTED_SESSIONS = 100

const StoredThread = struct({
  id: t.string,
  name: nullable(t.string),
  preview: t.string,
  cwd: t.string,
  path: nullable(t.string),
  createdAt: t.number,
  updatedAt: t.number,
})
const WithThread = struct({ thread: StoredThread })

const titleOf = ({ name, preview }: t.TypeOf<typeof StoredThread>): string =>
  clip(firstLine(name ?? preview), TITLE_CHARS)

const TurnContext = struct({
  type: t.literal('turn_context'),
  payload: struct({ turn_id: t.string, model: t.string }),
})

/** Only the conversation's file says which model each turn had. Without it, none is known. */
const modelsByTurn = async (path: string | null): Promise<ReadonlyMap<string, string>> => {
  const models = new Map<string, string>()
  try {
    for await (const line of path ? createInterface(createReadStream(path)) : []) {
      const context = line.includes('"turn_context"') && match(TurnContext, jsonOrNull(line))
      if (context) models.set(context.payload.turn_id, context.payload.model)
    }
    return models
  } catch {
    return models
  }
}

type Queries = Required<ProgramQueries>

export const listSessions: Queries['listSessions'] = (query) =>
  withAppServer(query, async (rpc) => {
    const params = {
      cwd: query.cwd,
      limit: LISTED_SESSIONS,
      sortKey: 'updated_at',
      sourceKinds: ['cli', 'vscode', 'exec'],
      // An empty list means every model provider.
      modelProviders: [],
    }
    const page = await rpc.request('thread/list', params, struct({ data: list(StoredThread) }))
    if (E.isLeft(page)) return page
    return E.right(
      page.right.data.map((thread) => ({
        sessionId: thread.id,
        title: titleOf(thread),
        updatedAt: new Date(thread.updatedAt * 1000).toISOString(),
      })),
    )
  })

export const readSession: Queries['readSession'] = (query, threadId) =>
  withAppServer(query, async (rpc) => {
    const read = await rpc.request('thread/read', { threadId }, WithThread)
    if (E.isLeft(read))
      return E.left({
        message: `it cannot read the conversation "${threadId}": ${read.left.message}`,
      })
    const { thread } = read.right
    if (thread.cwd !== query.cwd)
      return E.left({ message: `the conversation "${threadId}" was held in ${thread.cwd}.` })
    const params = { threadId, itemsView: 'full', sortDirection: 'asc' }
    const turns = await requestAll(rpc, 'thread/turns/list', params, PastTurn)
    if (E.isLeft(turns)) return turns
    const models = await modelsByTurn(thread.path)
    const exchanges = exchangesOf(turns.right, { ...thread, models })
    return E.right({ title: titleOf(thread), exchanges })
  })

export const terminalCommand: Queries['terminalCommand'] = async (query, conversation) => {
  const { session: threadId, forkAt, model, effort } = conversation
  const { cwd } = query
  const copy = { threadId, lastTurnId: forkAt, cwd, excludeTurns: true }
  const opened = await withAppServer(query, (rpc) =>
    forkAt
      ? rpc.request('thread/fork', copy, WithThread)
      : rpc.request('thread/read', { threadId }, WithThread),
  )
  if (E.isLeft(opened)) return opened
  const session = opened.right.thread.id
  const flags = [
    // The shared background server would keep the conversation open after the terminal closes.
    '--no-daemon',
    `--cd=${cwd}`,
    ...trustFlags(query),
    ...(model ? [`--model=${model}`] : []),
    ...(effort ? ['-c', `model_reasoning_effort=${JSON.stringify(effort)}`] : []),
  ]
  return E.right({ argv: ['codex', 'resume', ...flags, session], session })
}
