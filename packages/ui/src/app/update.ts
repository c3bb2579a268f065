import type { Connection } from '@baton/shared'
import { fromResult, loading } from '../core/remote.js'
import { call, type Reply, type RuntimeMsg, type Update } from '../core/update.js'
import type { Model, Msg } from './model.js'
import { loadLanes, onLane, onTaskEvent } from './update-notifications.js'
import { keepDrafts, pageAt, receiveOnPage, updatePage, type PageName } from './update-pages.js'

const PAGES_KEPT = 10

export const init = (
  start: Pick<Model, 'path' | 'token' | 'visible' | 'nowMs' | 'notifying'>,
): Model => ({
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

const onConnection = (model: Model, connection: Connection): Update<Model> => {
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

export const update = (model: Model, msg: Msg): Update<Model> => {
  switch (msg.type) {
    case 'AddressChanged':
      return [goTo(model, msg.path), []]
    case 'ConnectionChanged':
      return onConnection(model, msg.connection)
    case 'VisibilityChanged':
      return [{ ...model, visible: msg.visible, endedWhileHidden: new Set() }, []]
    case 'Ticked':
      return model.visible && model.connection === 'open'
        ? toPage({ ...model, nowMs: msg.nowMs }, msg)
        : [{ ...model, nowMs: msg.nowMs }, []]
    case 'BecameLeader':
      return [{ ...model, isLeader: true }, []]
    case 'ClickedNotifications':
      return [model, [{ type: 'SetNotifying', notifying: !model.notifying }]]
    case 'NotifyingChanged':
      return [{ ...model, notifying: msg.notifying }, []]
    case 'ClickedCopy':
      return [model, [{ ...msg, type: 'Copy' }]]
    case 'Copied':
      return [{ ...model, copiedKey: msg.key }, []]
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
    case 'Streamed': {
      const [counted, notices] = onTaskEvent(model, msg.event)
      const [next, cmds] = toPage(counted, msg)
      return [next, [...notices, ...cmds]]
    }
    case 'Uploaded':
      return toPage({ ...model, announcement: msg.failures.join(' ') || model.announcement }, msg)
    case 'StorageRead':
      return toPage(model, msg)
    case 'Page': {
      const [page, cmds] = updatePage<PageName>(model.page, msg.msg)
      return [{ ...model, page }, cmds]
    }
  }
}
