import type { Connection, KnownStreamEvent } from '@baton/shared'
import { laneOf, limits } from '@baton/shared/internal'
import * as Board from '../pages/board/update.js'
import * as NewTask from '../pages/new-task/update.js'
import * as Task from '../pages/task/update.js'
import { call, type Cmd, type News, type Reply, type Update } from './commands.js'
import type { Msg } from './messages.js'
import type { Model, Page } from './model.js'
import { fromResult, loading } from './remote.js'
import { addressOf } from './route.js'

const pageAt = (path: string): Page => {
  const address = addressOf(path)
  switch (address.page) {
    case 'board':
      return { type: 'board', model: Board.init }
    case 'new-task':
      return { type: 'new-task', model: NewTask.init }
    case 'task':
      return { type: 'task', model: Task.init(address.id) }
    case 'missing':
      return { type: 'missing' }
  }
}

export const init = (start: Pick<Model, 'path' | 'token' | 'visible' | 'nowMs'>): Model => ({
  ...start,
  page: pageAt(start.path),
  tokenDraft: '',
  connection: 'connecting',
  server: loading,
  needsUser: new Set(),
  copied: null,
  announcement: null,
})

const show = (model: Model, page: Page, cmds: readonly Cmd[]): Update<Model> => [
  { ...model, page },
  cmds,
]

/** Gives a message to the page that it is for. News is for whichever page is showing. */
const toPage = (
  model: Model,
  msg: Extract<Msg, { msg: unknown }> | { type: 'News'; msg: News },
): Update<Model> => {
  const { page } = model
  if (page.type === 'board' && (msg.type === 'Board' || msg.type === 'News')) {
    const [next, cmds] = Board.update(page.model, msg.msg)
    return show(model, { ...page, model: next }, cmds)
  }
  if (page.type === 'new-task' && (msg.type === 'NewTask' || msg.type === 'News')) {
    const [next, cmds] = NewTask.update(page.model, msg.msg)
    return show(model, { ...page, model: next }, cmds)
  }
  if (page.type === 'task' && (msg.type === 'Task' || msg.type === 'News')) {
    const [next, cmds] = Task.update(page.model, msg.msg)
    return show(model, { ...page, model: next }, cmds)
  }
  return [model, []]
}

/** It has no `q`, which tells its reply from those for the board's columns. */
const needsUserQuery = { lane: 'attention', limit: limits.pageItems } as const

const onConnection = (model: Model, connection: Connection): Update<Model> => {
  if (connection.type !== 'open') return [{ ...model, connection: connection.type }, []]
  const [next, cmds] = toPage(
    { ...model, connection: 'open' },
    { type: 'News', msg: { type: 'Connected' } },
  )
  return [next, [call('server', {}), call('listTasks', { query: needsUserQuery }), ...cmds]]
}

const onReply = (model: Model, reply: Reply): Update<Model> => {
  if (reply.route === 'listTasks' && reply.request.query?.q === undefined)
    return reply.result._tag === 'Left'
      ? [model, []]
      : [{ ...model, needsUser: new Set(reply.result.right.items.map(({ id }) => id)) }, []]
  const server = reply.route === 'server' ? fromResult(reply.result) : model.server
  return toPage({ ...model, server }, { type: 'News', msg: reply })
}

const countNeeds = (ids: ReadonlySet<string>, event: KnownStreamEvent): ReadonlySet<string> => {
  if (event.kind !== 'task' && event.kind !== 'deleted') return ids
  const needs = event.kind === 'task' && laneOf(event.data.status) === 'attention'
  if (needs === ids.has(event.taskId)) return ids
  return new Set(needs ? [...ids, event.taskId] : [...ids].filter((id) => id !== event.taskId))
}

/** People paste the whole printed address as often as the token alone. */
export const tokenIn = (text: string): string =>
  new URLSearchParams(text.trim().replace(/^.*#(?=token=)/, '')).get('token') ?? text.trim()

export const update = (model: Model, msg: Msg): Update<Model> => {
  switch (msg.type) {
    case 'AddressChanged':
      return msg.path === model.path
        ? [model, []]
        : [{ ...model, path: msg.path, page: pageAt(msg.path) }, []]
    case 'ConnectionChanged':
      return onConnection(model, msg.connection)
    case 'VisibilityChanged':
      return [{ ...model, visible: msg.visible }, []]
    case 'Ticked':
      return [{ ...model, nowMs: msg.nowMs }, []]
    case 'Copied':
      return [{ ...model, copied: msg.key }, []]
    case 'Announced':
      return [{ ...model, announcement: msg.text }, []]
    case 'TypedToken':
      return [{ ...model, tokenDraft: msg.text }, []]
    case 'SubmittedToken': {
      const token = tokenIn(model.tokenDraft)
      if (!/^[\x21-\x7e]+$/.test(token)) return [{ ...model, connection: 'refused' }, []]
      return [
        { ...model, token, tokenDraft: '', connection: 'connecting' },
        [{ type: 'SaveToken', token }],
      ]
    }
    case 'Replied':
      return onReply(model, msg)
    case 'Streamed':
      return toPage(
        { ...model, needsUser: countNeeds(model.needsUser, msg.event) },
        { type: 'News', msg },
      )
    case 'Uploaded':
      return toPage(
        { ...model, announcement: msg.failures.join(' ') || model.announcement },
        { type: 'News', msg },
      )
    default:
      return toPage(model, msg)
  }
}
