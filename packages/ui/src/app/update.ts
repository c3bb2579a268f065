import type { Connection } from '@baton/shared'
import { call, fromResult, loading, updateWith } from '../core/index.js'
import type { Handlers, Message, MsgOf, Reply, RuntimeMsg, Update } from '../core/index.js'
import type { Model } from './model.js'
import { changePage, goTo, onStorage, toAllPages, toPage } from './navigation.js'
import { onTaskEvent } from './notifications.js'
import { newPage, routeAt, updatePage, type PageName } from './pages.js'
import * as Palette from './palette.js'
import * as Requests from './requests.js'
import * as TaskList from './task-list.js'

/** The token lives in this origin's storage. A cookie would go to every port of localhost. */
export const TOKEN_KEY = 'baton.token'

type Start = Pick<Model, 'path' | 'token' | 'visible' | 'nowMs' | 'notifying' | 'tabId'>

/** The first message must be `AddressChanged`. */
export const init = (start: Start): Model => {
  const { name, key: pageKey, id } = routeAt(start.path)
  return {
    ...TaskList.init,
    ...Requests.init,
    ...Palette.init,
    ...start,
    page: newPage<PageName>(name, id),
    pageKey,
    leftPages: new Map(),
    tokenDraft: '',
    connection: 'connecting',
    server: loading,
    endedWhileHidden: new Set(),
    isLeader: false,
    copiedKey: null,
    announcement: null,
  }
}

const onConnection = (model: Model, { connection }: { connection: Connection }): Update<Model> => {
  if (connection.type !== 'open') return [{ ...model, connection: connection.type }, []]
  // What was announced while Baton was away is no longer true.
  const announcement = model.connection === 'lost' ? null : model.announcement
  const open: Model = { ...model, ...TaskList.onConnected(model), connection: 'open', announcement }
  const [next, cmds] = toPage(open, { type: 'Connected' })
  // A browser sends only six requests at a time, so the page's own go first.
  return [next, [...cmds, call('server', {}), ...TaskList.loadLists]]
}

const onReply = (before: Model, reply: Reply): Update<Model> => {
  const [model, pageKey] = Requests.replied(before, reply)
  if (pageKey !== null) return toPage(model, reply, pageKey)
  if (reply.route === 'server') return toPage({ ...model, server: fromResult(reply.result) }, reply)
  if (reply.route === 'search') return [{ ...model, ...Palette.onHits(model, reply) }, []]
  if (reply.route !== 'listTasks') return [model, []]
  const onList = reply.request.query?.q === undefined ? TaskList.onList : Palette.onFound
  return [{ ...model, ...onList(model, reply) }, []]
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
  AddressChanged: (model, { path }: { path: string }) => goTo(model, path),
  ChoseAddress: (_, { path }: { path: string }) => [{}, [{ type: 'Navigate', path }]],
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
    const [next, cmds] = toPage(
      { ...model, ...counted, ...TaskList.onEvent(model, msg.event) },
      msg,
    )
    return [next, [...notices, ...cmds]]
  },
  Uploaded: (model, msg: FromRuntime<'Uploaded'>) =>
    toAllPages({ ...model, announcement: msg.failures.join(' ') || model.announcement }, msg),
  StorageRead: onStorage,
  Waited: (model, msg: FromRuntime<'Waited'>) => toAllPages(model, msg),
  PressedEscape: (model) => toPage(model, { type: 'PressedEscape' }),
  Page: (model, { to, msg }: { to: PageName; msg: Message }) => {
    // A message for a page that the user has left is dropped.
    if (to !== model.page.name) return [model, []]
    return changePage(model, model.pageKey, (page) => updatePage<PageName>(page, msg))
  },
} satisfies Handlers<Model>

export type Msg = MsgOf<typeof handlers | typeof TaskList.handlers | typeof Palette.handlers>

export const update = updateWith<Model>(handlers, TaskList.handlers, Palette.handlers)
