import type { Entry, FactOf } from '../log/fact.js'
import { findHandoff, isEventStream, type Handoff, type TaskState } from '../log/state.js'
import type { Message } from '../records/conversation.js'
import type { Status } from '../records/status.js'

type Said = Pick<Message, 'pane' | 'role' | 'kind' | 'text'> & Partial<Message>

const fromUser = (kind: string, text: string): Said => ({
  pane: 'conversation',
  role: 'user',
  kind,
  text,
})

const paneOf = ({ role }: Handoff): Message['pane'] =>
  role === 'lead' || role === 'entry_node' ? 'conversation' : 'collaboration'

const from = (handoff: Handoff, kind: string, text: string): Said => ({
  pane: paneOf(handoff),
  role: 'agent',
  kind,
  text,
  agentName: handoff.record.agentName,
  handoffIndex: handoff.index,
  since: handoff.record.turns.at(-1)?.startedAt ?? null,
})

const promptTo = (state: TaskState, handoff: Handoff): Said => {
  const { parentIndex, agentName, input } = handoff.record
  const caller = parentIndex === null ? null : findHandoff(state, parentIndex)?.record.agentName
  return {
    pane: 'collaboration',
    role: caller || handoff.call ? 'agent' : 'user',
    kind: 'prompt',
    text: input,
    agentName: caller ?? (handoff.call && state.workflow?.name) ?? null,
    to: agentName,
    handoffIndex: handoff.index,
  }
}

/** A reply or a resume opens a handoff too, but what the user said then is already shown. */
const opening = (
  state: TaskState,
  handoff: Handoff,
  fact: FactOf<'HandoffOpened'>,
): Said | null => {
  if (handoff.role !== 'lead') return promptTo(state, handoff)
  const isStart = fact.continues === null && fact.triedAgents.length === 0 && fact.delivered === 0
  return isStart ? fromUser('message', fact.briefed ? state.description : fact.news) : null
}

/** An agent that only reported still has something to show. */
const reply = (handoff: Handoff, output: string): Said | null => {
  const report = handoff.intents.find((intent) => intent.type === 'report')?.report
  const text = output.trim()
    ? output
    : report?.status === 'complete' || paneOf(handoff) === 'collaboration'
      ? report?.summary
      : null
  return text ? from(handoff, 'reply', text) : null
}

const needOf = (state: TaskState, status: Status): Said | null => {
  const agentName = state.open.at(-1)?.agent.name ?? state.entry?.agent.name ?? null
  const said = { pane: 'conversation', role: 'agent', agentName } as const
  if (status.type === 'failed') return { ...said, kind: 'error', text: status.message }
  if (status.type === 'cancelled')
    return { ...said, kind: 'error', text: 'The task was cancelled.' }
  const isNews = status.type === 'waiting' && status.reason !== 'no_report'
  return isNews ? { ...said, kind: 'notice', text: status.detail ?? status.reason } : null
}

const fromWorkflow = (
  { workflow }: TaskState,
  { record, phaseIndex }: FactOf<'Journaled'>,
): Said | null => {
  const said = { pane: 'conversation', role: 'agent', agentName: workflow?.name ?? null } as const
  if (record.type === 'Answered') return fromUser('answer', record.answers.join('\n'))
  if (record.type === 'Asked')
    return { ...said, kind: 'question', text: record.questions.join('\n\n') }
  return record.type === 'StepFinished' && record.message && phaseIndex !== null
    ? { ...said, kind: 'phase', text: record.message }
    : null
}

const saidIn = (state: TaskState, { fact }: Entry): Said | null => {
  if (fact.type === 'MessageSent') return fromUser('message', fact.text)
  if (fact.type === 'WorkflowStarted')
    return fromUser('message', fact.briefed ? state.description : fact.prompt)
  if (fact.type === 'Journaled') return fromWorkflow(state, fact)
  if (fact.type === 'StatusChanged') return needOf(state, fact.status)
  if (fact.type === 'AnswersSubmitted') return fromUser('answer', fact.answers.join('\n'))
  const handoff =
    'handoffIndex' in fact && fact.handoffIndex !== null
      ? findHandoff(state, fact.handoffIndex)
      : null
  if (!handoff) return null
  switch (fact.type) {
    case 'HandoffOpened':
      return opening(state, handoff, fact)
    case 'NodeStarted':
      return handoff.role === 'entry_node' && fact.parentIndex === fact.ownerIndex
        ? null
        : promptTo(state, handoff)
    case 'PermissionDecided': {
      const verdict = { once: 'Allowed once.', task: 'Allowed for this task.', deny: 'Denied.' }[
        fact.decision
      ]
      return fact.by === 'user'
        ? fromUser('decision', `${verdict} ${fact.reason ?? ''}`.trim())
        : null
    }
    case 'TurnEnded':
      // What an event-stream program says, its nodes have said, if it had any.
      return isEventStream(handoff.agent) && state.handoffCount > handoff.index + 1
        ? null
        : reply(handoff, fact.output)
    case 'QuestionsAsked':
      return { ...from(handoff, 'question', fact.questions.join('\n\n')), pane: 'conversation' }
    case 'PlanSet':
      return {
        ...from(
          handoff,
          'notice',
          `The plan is ready, and a message starts the task. ${fact.plan.summary}`,
        ),
        pane: 'conversation',
      }
    case 'NodeStopped':
      if (fact.error === null && fact.output === '') return null
      return fact.error === null
        ? from(handoff, 'reply', fact.output)
        : from(handoff, 'error', [fact.output, fact.error].filter(Boolean).join('\n\n'))
    case 'HandoffClosed':
      return fact.error !== null && !['lead', 'planner'].includes(handoff.role)
        ? from(handoff, 'error', fact.error)
        : null
    case 'IntentRecorded':
      return fact.final && fact.intent.type === 'report' && fact.intent.report.status === 'failed'
        ? from(handoff, 'error', fact.intent.report.summary)
        : null
    default:
      return null
  }
}

/** The message that a fact adds to the conversation. `state` is the state after it. */
export const messageFor = (state: TaskState, entry: Entry): Message | null => {
  const said = saidIn(state, entry)
  const blank = { agentName: null, handoffIndex: null, to: null, since: null, queued: false }
  return said && { ...blank, ...said, seq: entry.seq, place: entry.seq, timestamp: entry.at }
}
