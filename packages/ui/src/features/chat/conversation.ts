import type {
  Conversation,
  HistoryEvent,
  KnownStreamEvent,
  Task,
  WorkflowStatus,
} from '@baton/shared'
import { statusAfterEvent } from '@baton/shared/internal'
import { isPending, startAction, type HasAction } from '../../core/action.js'
import { fromResult, loaded, loading, mergeBy, valueOf } from '../../core/index.js'
import type { Handlers, Receiver, Remote } from '../../core/index.js'
import { chatPath } from '../../core/paths.js'
import { call, isReply, successOf } from '../../core/update.js'
import type { Call, Reply, Update } from '../../core/update.js'
import type { AgentList } from '../agents/choices.js'
import type { TaskModel } from '../tasks/live-task.js'
import { MESSAGE_BOX } from './suggestions.js'

const MESSAGES_SHOWN = 200

export interface Model extends TaskModel, AgentList {
  readonly conversation: Remote<Conversation>
  /** The history events that are newer than `conversation`. They already count in the status. */
  readonly newerEvents: readonly HistoryEvent[]
  /** `again` means that the task changed during the fetch, so another must follow it. */
  readonly fetching: 'no' | 'yes' | 'again'
  /** How many of the latest messages are drawn. */
  readonly messagesShown: number
}

export const init = {
  conversation: loading,
  newerEvents: [],
  fetching: 'no',
  messagesShown: MESSAGES_SHOWN,
} as const

/** The server's status, brought up to date with the events that have arrived since. */
export const statusOf = ({ conversation, newerEvents }: Model): WorkflowStatus =>
  newerEvents.reduce(statusAfterEvent, valueOf(conversation)?.workflowStatus ?? 'running')

/** Fetches the new messages, and the queued ones again, since they may have been delivered. */
const fetchMessages = (model: Model): Update<Model> => {
  if (model.fetching !== 'no') return [{ ...model, fetching: 'again' }, []]
  const known = valueOf(model.conversation)
  const after = (known?.messages.find(({ queued }) => queued)?.seq ?? (known?.seq ?? 0) + 1) - 1
  const request = call('conversation', { params: { id: model.id }, query: { after } })
  return [{ ...model, fetching: 'yes' }, [request]]
}

const onConversation = (earlier: Model, { result }: Reply<'conversation'>): Update<Model> => {
  const known = valueOf(earlier.conversation)
  const model = { ...earlier, fetching: 'no' } as const
  if (result._tag === 'Left')
    return [known ? model : { ...model, conversation: fromResult(result) }, []]
  const messages = mergeBy(({ seq }) => seq, known?.messages ?? [], result.right.messages)
  const newerEvents = model.newerEvents.filter(({ seq }) => seq > result.right.seq)
  const next = { ...model, newerEvents, conversation: loaded({ ...result.right, messages }) }
  return earlier.fetching === 'again' ? fetchMessages(next) : [next, []]
}

const onEvent = (model: Model, { kind, data }: KnownStreamEvent): Update<Model> => {
  if (kind !== 'history' && kind !== 'task' && kind !== 'handoff') return [model, []]
  if (data.seq <= (valueOf(model.conversation)?.seq ?? 0)) return [model, []]
  const newerEvents = kind === 'history' ? [...model.newerEvents, data] : model.newerEvents
  return fetchMessages({ ...model, newerEvents })
}

export const createChat = (options: { repo?: string; agentName?: string } = {}): Call =>
  call('createTask', { body: { description: 'New conversation', isChat: true, ...options } })

export const openCreatedChat: Receiver<HasAction> = (model, msg) => {
  const chat = isPending(model, 'createTask') && successOf(msg, 'createTask')
  return [{}, chat ? [{ type: 'Navigate', path: chatPath(chat.id) }] : []]
}

export const handlers = {
  ClickedEarlier: (model) => [{ messagesShown: model.messagesShown + MESSAGES_SHOWN }, []],
  ClickedNewConversation: (model, _, task) => {
    if (task.isChat && task.status.type === 'pending')
      return [model, [{ type: 'Focus', id: MESSAGE_BOX }]]
    const agentName = model.agents.find(({ name }) => name === task.defaultAgent)?.name
    return startAction(model, createChat({ repo: task.repo, agentName }))
  },
} satisfies Handlers<Model, Task>

export const receive: Receiver<Model> = (model, msg) => {
  if (msg.type === 'Connected') return fetchMessages(model)
  if (msg.type === 'Streamed') return onEvent(model, msg.event)
  return isReply(msg, 'conversation') ? onConversation(model, msg) : [model, []]
}
