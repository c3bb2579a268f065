import type {
  Conversation,
  HistoryEvent,
  KnownStreamEvent,
  Task,
  WorkflowStatus,
} from '@baton/shared'
import { statusAfterEvent } from '@baton/shared/internal'
import { call, isReply, mergeBy, startAction, toggle } from '../../core/index.js'
import type { Cmd, Handlers, MsgOf, ReplyTo, RuntimeMsg, Update } from '../../core/index.js'
import { fromResult, loaded, loading, successOf, valueOf, type Remote } from '../../core/remote.js'
import { loadAgents, type AgentList } from '../agents/choices.js'
import type { TaskModel } from '../tasks/live-task.js'
import { createChat } from './new-chat.js'

const MESSAGES_SHOWN = 200

export interface Model extends TaskModel, AgentList {
  readonly conversation: Remote<Conversation>
  /** The history events that are newer than `conversation`. They already count in the status. */
  readonly newerEvents: readonly HistoryEvent[]
  /** `again` means that the task changed during the fetch, so another must follow it. */
  readonly fetching: 'no' | 'yes' | 'again'
  /** The keys of the folded parts that the user has opened. */
  readonly unfolded: ReadonlySet<string>
  /** How many of the latest messages are drawn. */
  readonly messagesShown: number
}

export const init = {
  conversation: loading,
  newerEvents: [],
  fetching: 'no',
  unfolded: new Set<string>(),
  messagesShown: MESSAGES_SHOWN,
} as const

const focusDraft: Cmd = { type: 'Focus', id: 'chat-draft' }

/** The server's status, brought up to date with the events that have arrived since. */
export const statusOf = ({ conversation, newerEvents }: Model): WorkflowStatus =>
  newerEvents.reduce(statusAfterEvent, valueOf(conversation)?.workflowStatus ?? 'running')

/** Fetches the new messages, and the queued ones again, since they may have been delivered. */
const fetchMessages = (model: Model): Update<Model> => {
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
  const newerEvents = model.newerEvents.filter(({ seq }) => seq > result.right.seq)
  const next = { ...model, newerEvents, conversation: loaded({ ...result.right, messages }) }
  const [last, cmds] = earlier.fetching === 'again' ? fetchMessages(next) : [next, []]
  return [last, known ? cmds : [...cmds, focusDraft]]
}

const onEvent = (model: Model, { kind, data }: KnownStreamEvent): Update<Model> => {
  if (kind !== 'history' && kind !== 'task' && kind !== 'handoff') return [model, []]
  if (data.seq <= (valueOf(model.conversation)?.seq ?? 0)) return [model, []]
  const newerEvents = kind === 'history' ? [...model.newerEvents, data] : model.newerEvents
  return fetchMessages({ ...model, newerEvents })
}

export const handlers = {
  ToggledFold: (model, { key }: { key: string }) => [{ unfolded: toggle(model.unfolded, key) }, []],
  ClickedEarlier: (model) => [{ messagesShown: model.messagesShown + MESSAGES_SHOWN }, []],
  ClickedNewConversation: (model, _, task) => {
    if (task.isChat && task.status.type === 'pending') return [model, [focusDraft]]
    const agentName = model.agents.find(({ name }) => name === task.defaultAgent)?.name
    return startAction(model, createChat({ repo: task.repo, agentName }))
  },
} satisfies Handlers<Model, Task>

export type Msg = MsgOf<typeof handlers>

export const receive = (model: Model, msg: RuntimeMsg): Update<Model> => {
  if (msg.type === 'Connected') return fetchMessages(model)
  if (msg.type === 'Streamed') return onEvent(model, msg.event)
  if (isReply(msg, 'conversation')) return onConversation(model, msg)
  const task = isReply(msg, 'getTask') ? successOf(msg.result) : null
  if (!task) return [model, []]
  // The message box is drawn once both have loaded, so whichever comes second focuses it.
  const cameSecond = model.task.type === 'loading' && model.conversation.type === 'loaded'
  return [model, [loadAgents(task.repo), ...(cameSecond ? [focusDraft] : [])]]
}
