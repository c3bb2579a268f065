import { Task, type KnownStreamEvent, type WorkflowStatus } from '@baton/shared'
import { limits, statusAfterEvent } from '@baton/shared/internal'
import { act, settle } from '../../app/action.js'
import {
  emptyWindow,
  loadActivity,
  onActivityPage,
  withActivity,
} from '../../app/activity-window.js'
import { mergeBy, toggle } from '../../app/by-key.js'
import { call, type Cmd, type Reply, type ReplyTo, type Update } from '../../app/commands.js'
import { awaitingTask, isForTask, withEvent, withLoaded, withTask } from '../../app/live-task.js'
import { onChatCreated, startChat } from '../../app/new-chat.js'
import { fromResult, loaded, loading, valueOf } from '../../app/remote.js'
import * as Needs from '../../parts/needs/update.js'
import type { Msg } from './messages.js'
import type { Model } from './model.js'

const MESSAGES_AT_ONCE = 200

const focusDraft: Cmd = { type: 'Focus', id: 'chat-draft' }

export const init = (id: string): Model => ({
  ...awaitingTask(id),
  conversation: loading,
  newer: [],
  fetching: 'no',
  activity: { ...emptyWindow, size: limits.pageItems },
  unfolded: new Set(),
  shown: MESSAGES_AT_ONCE,
  agents: [],
  agentName: '',
  draft: '',
  needs: Needs.init,
  action: null,
})

export const draftsOf = ({ id, draft, action }: Model): Model => ({
  ...init(id),
  draft: action?.type === 'pending' ? '' : draft,
})

/** The server's status, carried forward by the same function over the events since. */
export const statusOf = ({ conversation, newer }: Model): WorkflowStatus =>
  newer.reduce(statusAfterEvent, valueOf(conversation)?.workflowStatus ?? 'running')

/** Asks only for what is new, and for the queued messages, which may have been delivered. */
const fetchNews = (model: Model): Update<Model> => {
  if (model.fetching !== 'no') return [{ ...model, fetching: 'again' }, []]
  const known = valueOf(model.conversation)
  const after = (known?.messages.find(({ queued }) => queued)?.seq ?? (known?.seq ?? 0) + 1) - 1
  return [
    { ...model, fetching: 'yes' },
    [call('conversation', { params: { id: model.id }, query: { after } })],
  ]
}

const onConversation = (earlier: Model, { result }: ReplyTo<'conversation'>): Update<Model> => {
  const known = valueOf(earlier.conversation)
  const model = { ...earlier, fetching: 'no' } as const
  if (result._tag === 'Left')
    return [known ? model : { ...model, conversation: fromResult(result) }, []]
  const messages = mergeBy(({ seq }) => seq, known?.messages ?? [], result.right.messages)
  const newer = model.newer.filter(({ seq }) => seq > result.right.seq)
  const next = { ...model, newer, conversation: loaded({ ...result.right, messages }) }
  const [last, cmds] = earlier.fetching === 'again' ? fetchNews(next) : [next, []]
  return [last, known ? cmds : [...cmds, focusDraft]]
}

const onEvent = (model: Model, event: KnownStreamEvent): Update<Model> => {
  if (event.kind === 'activity')
    return [{ ...model, activity: withActivity(model.activity, [event.data]) }, []]
  if (event.kind === 'deleted' || event.kind === 'phase') return [withEvent(model, event), []]
  const isNews = event.data.seq > (valueOf(model.conversation)?.seq ?? 0)
  const next =
    event.kind === 'history' && isNews
      ? { ...model, newer: [...model.newer, event.data] }
      : withEvent(model, event)
  return isNews ? fetchNews(next) : [next, []]
}

const onReply = (model: Model, reply: Reply): Update<Model> => {
  switch (reply.route) {
    case 'getTask': {
      const task = valueOf(fromResult(reply.result))
      const first =
        model.task.type === 'loading' && model.conversation.type === 'loaded' ? [focusDraft] : []
      return [
        withLoaded(model, reply.result),
        task ? [call('listAgents', { query: { repo: task.repo } }), ...first] : [],
      ]
    }
    case 'conversation':
      return onConversation(model, reply)
    case 'activity':
      return [{ ...model, activity: onActivityPage(model.activity, reply) }, []]
    case 'listAgents':
      return [{ ...model, agents: valueOf(fromResult(reply.result))?.items ?? model.agents }, []]
    case 'createTask':
      return onChatCreated(model, reply)
    default: {
      const sent = reply.route === 'sendMessage' ? reply.request.body.text : ''
      const clear = (next: Model): Model =>
        next.draft.startsWith(sent) ? { ...next, draft: next.draft.slice(sent.length) } : next
      const next = settle({ ...model, needs: Needs.onReply(model.needs, reply) }, reply, clear)
      return [
        reply.result._tag === 'Right' && Task.is(reply.result.right)
          ? withTask(next, reply.result.right)
          : next,
        [],
      ]
    }
  }
}

export const update = (model: Model, msg: Msg): Update<Model> => {
  const params = { id: model.id }
  const task = valueOf(model.task)
  switch (msg.type) {
    case 'Connected': {
      const [next, cmds] = fetchNews({ ...model, stale: true })
      return [next, [call('getTask', { params }), loadActivity(model.id, model.activity), ...cmds]]
    }
    case 'Streamed':
      return msg.event.taskId === model.id ? onEvent(model, msg.event) : [model, []]
    case 'Replied':
      return isForTask(msg, model.id) ? onReply(model, msg) : [model, []]
    case 'Typed':
      return [{ ...model, draft: msg.text }, []]
    case 'ChoseAgent':
      return [{ ...model, agentName: msg.text }, []]
    case 'ToggledFold':
      return [{ ...model, unfolded: toggle(model.unfolded, msg.key) }, []]
    case 'ClickedEarlier':
      return [{ ...model, shown: model.shown + MESSAGES_AT_ONCE }, []]
    case 'Submitted': {
      const body = { text: model.draft, agentName: model.agentName || null }
      return model.draft.trim() ? act(model, call('sendMessage', { params, body })) : [model, []]
    }
    case 'ClickedWithdraw':
      return act(model, call('withdrawMessages', { params }))
    case 'ClickedStop':
      return act(model, call('cancelTask', { params }))
    case 'ClickedNewConversation': {
      if (task?.isChat && task.status.type === 'pending') return [model, [focusDraft]]
      const agentName = model.agents.find(({ name }) => name === task?.defaultAgent)?.name
      return startChat(model, { repo: task?.repo, agentName })
    }
    case 'Needs': {
      const [needs, cmds] = task ? Needs.update(model.needs, task, msg.msg) : [model.needs, []]
      return [{ ...model, needs }, cmds]
    }
    case 'Uploaded':
    case 'Ticked':
    case 'Recalled':
      return [model, []]
  }
}
