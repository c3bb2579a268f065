// A task as a chat. It is kept up to date fact by fact, so reading what is new costs only that.
import type { Conversation, HistoryEvent, Message, WorkflowStatus } from '@baton/shared'
import { statusAfterEvent } from '@baton/shared/internal'
import type { HandoffFact } from '../handoffs/facts.js'
import { isEventStream } from '../handoffs/queries.js'
import type { Handoff } from '../handoffs/state.js'
import { pendingMessages } from '../handoffs/user-messages.js'
import { newestWhile, pushAll, type Stack } from '../stream/stack.js'
import type { Entry } from '../stream/stream.js'
import { applyTable, type ByFact, type Tagged } from '../stream/tables.js'
import type { TaskFact } from '../tasks/facts.js'
import type { WorkflowsState } from '../workflows/state.js'
import type { ChatFact } from './facts.js'
import { messageFor } from './messages.js'
import { emptyPipeline, pipelineReducers, stagesOf, type Pipeline } from './pipeline.js'
import type { SteeringFact } from './steering.js'

export interface ConversationState extends WorkflowsState {
  readonly conversation: {
    /** In the order in which they show, which is that of their `place`. */
    readonly messages: Stack<Message>
    /** The user's messages that no agent has been given yet. They show last. */
    readonly queued: readonly Message[]
    readonly status: WorkflowStatus
    readonly statusSince: string
    readonly startedAt: string | null
    readonly turnCount: number
    readonly lead: Handoff | null
    readonly pipeline: Pipeline
  }
}

type View = ConversationState['conversation']

export const initialConversation = (at: string): View => ({
  messages: null,
  queued: [],
  status: 'running',
  statusSince: at,
  startedAt: null,
  turnCount: 0,
  lead: null,
  pipeline: emptyPipeline,
})

const isUsersTurn = ({ pane, kind }: Message): boolean =>
  pane === 'conversation' && (kind === 'message' || kind === 'answer')

const show = (view: View, messages: readonly Message[]): View => ({
  ...view,
  messages: pushAll(view.messages, messages),
  startedAt: view.startedAt ?? messages[0]?.timestamp ?? null,
  turnCount: view.turnCount + messages.filter(isUsersTurn).length,
})

/** Shows the queued messages that the fact has delivered or withdrawn. */
const dequeue = (task: ConversationState, change: Partial<Message>): View => {
  const view = task.conversation
  const pending = new Set(pendingMessages(task).map(({ seq }) => seq))
  return show(
    { ...view, queued: view.queued.filter(({ seq }) => pending.has(seq)) },
    view.queued.flatMap((it) => (pending.has(it.seq) ? [] : { ...it, ...change, queued: false })),
  )
}

const deliver = (task: ConversationState, fact: { handoffIndex: number }, { seq }: Entry): View =>
  dequeue(task, { place: seq, deliveredTo: fact.handoffIndex })

type QueueFact = ChatFact | SteeringFact | HandoffFact | TaskFact

const queueReducers: Partial<ByFact<ConversationState, QueueFact, View>> = {
  HandoffOpened: deliver,
  TurnQueued: deliver,
  SteerDelivered: deliver,
  MessagesWithdrawn: (task) => dequeue(task, { kind: 'withdrawn' }),
  MessageEdited: ({ conversation: view }, { messageSeq, text }) => ({
    ...view,
    queued: view.queued.map((it) => (it.seq === messageSeq ? { ...it, text } : it)),
  }),
  Resumed: ({ conversation: view }) => ({ ...view, turnCount: view.turnCount + 1 }),
}

/** `task` already includes the entry, and `event` is the entry's line in the history. */
export const evolveConversation = (
  task: ConversationState,
  entry: Entry<Tagged>,
  event: HistoryEvent | null,
): View => {
  const before = task.conversation
  const status = event ? statusAfterEvent(before.status, event) : before.status
  const view: View = {
    ...(applyTable(queueReducers, task, entry) ?? before),
    status,
    statusSince: status === before.status ? before.statusSince : entry.at,
    lead: task.openHandoffs.findLast(({ role }) => role === 'lead') ?? before.lead,
    pipeline: applyTable(pipelineReducers, before.pipeline, entry) ?? before.pipeline,
  }
  const message = messageFor(task, entry)
  // An event-stream program's error shows when it is reported. The task's failure would repeat it.
  const isRepeat = before.status === 'error' && event?.data.to === 'failed'
  if (!message || isRepeat) return view
  return message.queued ? { ...view, queued: [...view.queued, message] } : show(view, [message])
}

/** The latest messages that show, back to at least the first whose `place` is after `seq`. */
export const messagesPlacedAfter = (task: ConversationState, seq: number): readonly Message[] =>
  // A withdrawn message shows where it was withdrawn but keeps its `place`, so it cannot end the search.
  newestWhile(task.conversation.messages, (it) => it.place > seq || it.kind === 'withdrawn')

/** The conversation, with only the messages that were written after the fact `afterSeq`. */
export const toConversation = (task: ConversationState, afterSeq: number): Conversation => {
  const { queued, status, statusSince, startedAt, turnCount, lead, pipeline } = task.conversation
  const recent = messagesPlacedAfter(task, afterSeq)
  const entryAgent = lead && isEventStream(lead.agent) ? lead.dialogue.entryNode : lead?.agent
  return {
    workflowId: task.id,
    workflowStatus: status,
    entryAgent: entryAgent?.name ?? null,
    turnCount,
    startedAt: startedAt ?? task.createdAt,
    endedAt: status === 'complete' || status === 'error' ? statusSince : null,
    pipeline: stagesOf(task, pipeline, lead),
    messages: [...recent, ...queued].filter(({ seq }) => seq > afterSeq),
    seq: task.seq,
  }
}
