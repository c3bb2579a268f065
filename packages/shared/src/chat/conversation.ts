import { evolve, initialState } from '../log/evolve.js'
import type { Entry, GraphNode } from '../log/fact.js'
import { toHistoryEvent } from '../log/history.js'
import { findNewest, oldestFirst } from '../log/stack.js'
import { isEventStream, type Handoff, type TaskState } from '../log/state.js'
import type { Conversation, Message, Stage, WorkflowStatus } from '../records/conversation.js'
import { messageFor } from './messages.js'
import { statusAfterEvent } from './workflow-status.js'

const isLead = ({ role }: Handoff): boolean => role === 'lead'

const lastLead = (state: TaskState): Handoff | null =>
  state.open.findLast(isLead) ?? findNewest(state.closed, isLead)

type Progress = Omit<Stage, 'agentName'>

const pending: Progress = { state: 'pending', outcome: null }

const stageOf = ({ record, step }: Handoff): Progress => {
  if (record.outcome !== null) return { state: 'completed', outcome: record.outcome }
  return step.type === 'queued' && record.startedAt === null
    ? pending
    : { state: 'active', outcome: null }
}

/** Each agent once, in order of appearance. Of a program's nodes, only its latest run counts. */
const pipelineOf = (state: TaskState, graph: readonly GraphNode[]): readonly Stage[] => {
  const lead = lastLead(state)
  const firstIndex = lead && isEventStream(lead.agent) ? lead.index + 1 : 0
  const handoffs = [
    ...oldestFirst(state.closed),
    ...state.open,
    ...state.nodes.map((it) => it.handoff),
  ]
  const stages = new Map<string, Progress>(
    firstIndex > 0 ? graph.map(({ name }) => [name, pending]) : [],
  )
  for (const handoff of handoffs
    .filter(({ index }) => index >= firstIndex)
    .sort((a, b) => a.index - b.index))
    if (stages.get(handoff.record.agentName)?.state !== 'active')
      stages.set(handoff.record.agentName, stageOf(handoff))
  for (const intent of state.open.flatMap(({ intents }) => intents))
    if (intent.type === 'handoff' && stages.get(intent.agent.name)?.state !== 'active')
      stages.set(intent.agent.name, pending)
  return [...stages].map(([agentName, progress]) => ({ agentName, ...progress }))
}

const isTurn = ({ pane, kind }: Message): boolean =>
  pane === 'conversation' && (kind === 'message' || kind === 'answer')

/** What becomes of the user's queued messages, oldest first, at a fact. */
const deliveryAt = (
  { fact, seq }: Entry,
  waiting: number,
): { count: number; change: Partial<Message> } => {
  if (fact.type === 'MessagesWithdrawn')
    return { count: waiting, change: { queued: false, kind: 'withdrawn' } }
  return { count: 'delivered' in fact ? fact.delivered : 0, change: { queued: false, place: seq } }
}

/** A task's log as a chat. Null when the log does not begin with the task's creation. */
export const foldConversation = (entries: readonly Entry[]): Conversation | null => {
  const [first] = entries
  if (first?.fact.type !== 'TaskCreated') return null
  const messages: Message[] = []
  const queue: Message[] = []
  let state = initialState({ ...first, fact: first.fact })
  let status: WorkflowStatus = 'running'
  let graph: readonly GraphNode[] = []
  let changedAt = first.at
  let resumes = 0

  for (const entry of entries) {
    const { fact } = entry
    state = evolve(state, entry)
    const [message, event] = [messageFor(state, entry), toHistoryEvent(entry)]
    // A program's own error is told when it comes, and the task fails with it when the program exits.
    const isEcho =
      status === 'error' && fact.type === 'StatusChanged' && fact.status.type === 'failed'
    const next: WorkflowStatus = event ? statusAfterEvent(status, event) : status
    const { count, change } = deliveryAt(entry, queue.length)
    messages.push(...queue.splice(0, count).map((it) => ({ ...it, ...change })))
    if (message && fact.type === 'MessageSent') queue.push({ ...message, queued: true })
    else if (message && !isEcho) messages.push(message)
    if (fact.type === 'GraphNoted') graph = fact.nodes
    if (next !== status) [status, changedAt] = [next, entry.at]
    resumes += Number(fact.type === 'Resumed')
  }

  const lead = lastLead(state)
  return {
    workflowId: state.id,
    workflowStatus: status,
    entryAgent:
      (lead && isEventStream(lead.agent) ? lead.dialogue.entryNode?.name : lead?.agent.name) ??
      null,
    turnCount: resumes + messages.filter(isTurn).length,
    startedAt: messages[0]?.timestamp ?? state.createdAt,
    endedAt: status === 'complete' || status === 'error' ? changedAt : null,
    pipeline: pipelineOf(state, graph),
    messages: [...messages, ...queue],
    seq: state.seq,
  }
}
