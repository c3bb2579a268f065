import type { Connection } from '@baton/shared'
import { call, type Reply, type Update } from './commands.js'
import type { Msg } from './messages.js'
import type { Model } from './model.js'
import { fromResult, loading } from './remote.js'
import { loadLanes, onLane, onTaskEvent } from './update-attention.js'
import { goTo, pageAt, toPage } from './update-pages.js'

export const init = (
  start: Pick<Model, 'path' | 'token' | 'visible' | 'nowMs' | 'notifying'>,
): Model => ({
  ...start,
  page: pageAt(start.path),
  left: new Map(),
  tokenDraft: '',
  connection: 'connecting',
  server: loading,
  needsUser: new Set(),
  working: new Set(),
  endedUnseen: new Set(),
  isLookout: false,
  copied: null,
  announcement: null,
})

const onConnection = (model: Model, connection: Connection): Update<Model> => {
  if (connection.type !== 'open') return [{ ...model, connection: connection.type }, []]
  const [next, cmds] = toPage(
    { ...model, connection: 'open' },
    { type: 'News', msg: { type: 'Connected' } },
  )
  return [next, [call('server', {}), ...loadLanes, ...cmds]]
}

const onReply = (model: Model, reply: Reply): Update<Model> => {
  if (reply.route === 'listTasks' && reply.request.query?.q === undefined)
    return [onLane(model, reply), []]
  const server = reply.route === 'server' ? fromResult(reply.result) : model.server
  return toPage({ ...model, server }, { type: 'News', msg: reply })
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
      return [{ ...model, visible: msg.visible, endedUnseen: new Set() }, []]
    case 'Ticked':
      return model.visible && model.connection === 'open'
        ? toPage({ ...model, nowMs: msg.nowMs }, { type: 'News', msg })
        : [{ ...model, nowMs: msg.nowMs }, []]
    case 'BecameLookout':
      return [{ ...model, isLookout: true }, []]
    case 'ClickedNotifications':
      return [model, [{ type: 'SetNotifying', notifying: !model.notifying }]]
    case 'NotifyingChanged':
      return [{ ...model, notifying: msg.notifying }, []]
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
    case 'Streamed': {
      const [counted, notices] = onTaskEvent(model, msg.event)
      const [next, cmds] = toPage(counted, { type: 'News', msg })
      return [next, [...notices, ...cmds]]
    }
    case 'Uploaded':
      return toPage(
        { ...model, announcement: msg.failures.join(' ') || model.announcement },
        { type: 'News', msg },
      )
    case 'Recalled':
      return toPage(model, { type: 'News', msg })
    default:
      return toPage(model, msg)
  }
}
