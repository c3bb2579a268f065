import type {
  Conversation,
  HistoryEvent,
  KnownStreamEvent,
  PhaseEvent,
  Task,
  WorkflowStatus,
} from '@baton/shared'
import { statusAfterEvent } from '@baton/shared/internal'
import { html, nothing } from 'lit'
import { actionButton, button, repeatBy } from '../../controls/index.js'
import { isPending, startAction, type HasAction } from '../../core/action.js'
import { fromResult, loaded, loading, mergeBy, toggle, valueOf } from '../../core/index.js'
import type { Handlers, MsgOf, Receiver, Remote, TaskProps, View } from '../../core/index.js'
import { chatPath } from '../../core/paths.js'
import { call, isReply, successOf } from '../../core/update.js'
import type { Call, Cmd, Reply, Update } from '../../core/update.js'
import { loadAgents, type AgentList } from '../agents/choices.js'
import type { TaskModel } from '../tasks/live-task.js'
import { bubblesOf, bubbleView, type Bubble } from './bubbles.js'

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
  const [last, cmds] = earlier.fetching === 'again' ? fetchMessages(next) : [next, []]
  return [last, known ? cmds : [...cmds, focusDraft]]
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
  ToggledFold: (model, { key }: { key: string }) => [{ unfolded: toggle(model.unfolded, key) }, []],
  ClickedEarlier: (model) => [{ messagesShown: model.messagesShown + MESSAGES_SHOWN }, []],
  ClickedNewConversation: (model, _, task) => {
    if (task.isChat && task.status.type === 'pending') return [model, [focusDraft]]
    const agentName = model.agents.find(({ name }) => name === task.defaultAgent)?.name
    return startAction(model, createChat({ repo: task.repo, agentName }))
  },
} satisfies Handlers<Model, Task>

export const receive: Receiver<Model> = (model, msg) => {
  if (msg.type === 'Connected') return fetchMessages(model)
  if (msg.type === 'Streamed') return onEvent(model, msg.event)
  if (isReply(msg, 'conversation')) return onConversation(model, msg)
  const task = successOf(msg, 'getTask')
  if (!task) return [model, []]
  // The message box is drawn once both have loaded, so whichever comes second focuses it.
  const cameSecond = model.task.type === 'loading' && model.conversation.type === 'loaded'
  return [model, [loadAgents(task.repo), ...(cameSecond ? [focusDraft] : [])]]
}

interface Props extends TaskProps<Model, MsgOf<typeof handlers>> {
  readonly conversation: Conversation
  readonly activity: readonly PhaseEvent[]
}

const bubbleList = (props: Props, bubbles: readonly Bubble[], empty: string): View =>
  bubbles.length === 0
    ? html`<p class="empty">${empty}</p>`
    : repeatBy('key', bubbles, (bubble) => bubbleView(props, bubble))

const awaitingResponse = html`<p class="partial-execution-indicator" role="status">
  <span>.</span><span>.</span><span>.</span>awaiting your response
</p>`

/** The live region is always there, since screen readers announce only what is added to one. */
const indicator = (model: Model): View =>
  html`<div aria-live="polite">${statusOf(model) === 'partial' ? awaitingResponse : nothing}</div>`

export const newConversationButton = (props: Props): View => {
  const msg = { type: 'ClickedNewConversation' } as const
  return actionButton(props, { label: 'New Conversation', route: 'createTask', msg })
}

/** The two panes. `card` is what the task needs from the user, if it needs anything. */
export const view = (props: Props, card: View, composer: View): View => {
  const { model, task, conversation, activity, send } = props
  const bubbles = bubblesOf(conversation.messages.slice(-model.messagesShown), task, activity)
  const all = bubbles.filter(({ pane }) => pane === 'conversation')
  // The card repeats the last notice or question, so that bubble is left out.
  const repeated =
    card === nothing ? null : all.findLast(({ kind, queued }) => !queued && kind !== 'reply')
  const shown = all.filter((it) => it !== repeated || !['notice', 'question'].includes(it.kind))
  const handoffs = bubbles.filter(({ pane }) => pane === 'collaboration')
  const notice = activity.findLast(({ metadata }) => metadata?.notice)
  return html`<div class="chat-body">
    <section class="card pane" aria-label="Conversation">
      <div class="pane-head">
        <h2>Conversation</h2>
        <span class="hint">${conversation.entryAgent}</span>
      </div>
      <follow-scroll class="feed stack" tabindex="0" role="group" aria-label="Messages">
        ${conversation.messages.length > model.messagesShown ? button('Show earlier messages', () => send({ type: 'ClickedEarlier' })) : nothing}
        ${bubbleList(props, shown, 'Choose an agent and write the first message.')} ${card}
        ${indicator(model)}
      </follow-scroll>
      ${notice ? html`<p class="note">${notice.content}</p>` : nothing} ${composer}
    </section>
    <section class="card pane" aria-label="Agent Collaboration">
      <div class="pane-head"><h2>Agent Collaboration</h2></div>
      <follow-scroll class="feed stack" tabindex="0" role="group" aria-label="Handoffs">
        ${bubbleList(props, handoffs, 'When agents hand work to one another, their prompts and replies show here.')}
      </follow-scroll>
    </section>
  </div>`
}
