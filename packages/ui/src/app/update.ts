import type { Connection } from '@baton/shared'
import { call, fromResult, loading, updateWith } from '../core/index.js'
import type { Handlers, Message, MsgOf, Reply, RuntimeMsg, Update } from '../core/index.js'
import type { Model } from './model.js'
import { loadLanes, onLane, onTaskEvent } from './notifications.js'
import { keepDrafts, pageAt, receiveOnPage, updatePage, type PageName } from './pages.js'

const PAGES_KEPT = 10

/** The token lives in this origin's storage. A cookie would go to every port of localhost. */
export const TOKEN_KEY = 'baton.token'

type Start = Pick<Model, 'path' | 'token' | 'visible' | 'nowMs' | 'notifying'>

export const init = (start: Start): Model => ({
  ...start,
  page: pageAt(start.path),
  leftPages: new Map(),
  tokenDraft: '',
  connection: 'connecting',
  server: loading,
  needsUser: new Set(),
  working: new Set(),
  endedWhileHidden: new Set(),
  isLeader: false,
  copiedKey: null,
  announcement: null,
})

const goTo = (model: Model, path: string): Model => {
  if (path === model.path) return model
  const others = [...model.leftPages].filter(([at]) => at !== path).slice(-PAGES_KEPT)
  const leftPages = new Map([...others, [model.path, keepDrafts<PageName>(model.page)]])
  return { ...model, path, page: model.leftPages.get(path) ?? pageAt(path), leftPages }
}

const toPage = (model: Model, msg: RuntimeMsg): Update<Model> => {
  const [page, cmds] = receiveOnPage<PageName>(model.page, msg)
  return [{ ...model, page }, cmds]
}

const onConnection = (model: Model, { connection }: { connection: Connection }): Update<Model> => {
  if (connection.type !== 'open') return [{ ...model, connection: connection.type }, []]
  const [next, cmds] = toPage({ ...model, connection: 'open' }, { type: 'Connected' })
  return [next, [call('server', {}), ...loadLanes, ...cmds]]
}

const onReply = (model: Model, reply: Reply): Update<Model> => {
  if (reply.route === 'listTasks' && reply.request.query?.q === undefined)
    return [onLane(model, reply), []]
  const server = reply.route === 'server' ? fromResult(reply.result) : model.server
  return toPage({ ...model, server }, reply)
}

/** People paste the whole printed address as often as the token alone. */
const tokenIn = (text: string): string =>
  new URLSearchParams(text.trim().replace(/^.*#(?=token=)/, '')).get('token') ?? text.trim()

const signIn = (model: Model): Update<Model> => {
  const token = tokenIn(model.tokenDraft)
  if (!/^[\x21-\x7e]+$/.test(token)) return [{ ...model, connection: 'refused' }, []]
  const next: Model = { ...model, token, tokenDraft: '', connection: 'connecting' }
  return [next, [{ type: 'WriteStorage', key: TOKEN_KEY, text: token }]]
}

type FromRuntime<Type> = Extract<RuntimeMsg, { type: Type }>

const handlers = {
  AddressChanged: (model, { path }: { path: string }) => [goTo(model, path), []],
  ConnectionChanged: onConnection,
  VisibilityChanged: (_, { visible }: { visible: boolean }) => [
    { visible, endedWhileHidden: new Set<string>() },
    [],
  ],
  BecameLeader: () => [{ isLeader: true }, []],
  ClickedNotifications: (model) => [model, [{ type: 'SetNotifying', notifying: !model.notifying }]],
  NotifyingChanged: (_, { notifying }: { notifying: boolean }) => [{ notifying }, []],
  ClickedCopy: (model, msg: { key: string; text: string }) => [model, [{ ...msg, type: 'Copy' }]],
  Copied: (_, { key }: { key: string | null }) => [{ copiedKey: key }, []],
  Announced: (_, { text }: { text: string | null }) => [{ announcement: text }, []],
  TypedToken: (_, { text }: { text: string }) => [{ tokenDraft: text }, []],
  SubmittedToken: signIn,
  Replied: onReply,
  Ticked: (model, msg: FromRuntime<'Ticked'>) => {
    const next = { ...model, nowMs: msg.nowMs }
    return model.visible && model.connection === 'open' ? toPage(next, msg) : [next, []]
  },
  Streamed: (model, msg: FromRuntime<'Streamed'>) => {
    const [counted, notices] = onTaskEvent(model, msg.event)
    const [next, cmds] = toPage(counted, msg)
    return [next, [...notices, ...cmds]]
  },
  Uploaded: (model, msg: FromRuntime<'Uploaded'>) =>
    toPage({ ...model, announcement: msg.failures.join(' ') || model.announcement }, msg),
  StorageRead: (model, msg: FromRuntime<'StorageRead'>) => toPage(model, msg),
  Waited: (model, msg: FromRuntime<'Waited'>) => toPage(model, msg),
  PressedEscape: (model) => toPage(model, { type: 'PressedEscape' }),
  Page: (model, { to, msg }: { to: PageName; msg: Message }) => {
    // A message for a page that the user has left is dropped.
    if (to !== model.page.name) return [model, []]
    const [page, cmds] = updatePage<PageName>(model.page, msg)
    return [{ page }, cmds]
  },
} satisfies Handlers<Model>

export type Msg = MsgOf<typeof handlers>

export const update = updateWith<Model>(handlers)
