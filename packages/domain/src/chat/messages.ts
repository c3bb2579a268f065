// The message that each kind of fact adds to the conversation.
import type { Message } from '@baton/shared'
import { plural } from '@baton/shared/internal'
import type { HandoffFact } from '../handoffs/facts.js'
import type { NodeFact } from '../handoffs/nodes.js'
import { paragraphs } from '../handoffs/prompts.js'
import { findHandoff, isEventStream, talksToUser } from '../handoffs/queries.js'
import type { Handoff } from '../handoffs/state.js'
import type { PermissionFact } from '../permissions/permissions.js'
import type { PlanningFact } from '../planning/planning.js'
import type { RewindFact } from '../rewind/facts.js'
import type { Entry } from '../stream/stream.js'
import { applyTable, type ByFact, type Tagged } from '../stream/tables.js'
import type { TaskFact } from '../tasks/facts.js'
import type { WorkflowFact } from '../workflows/facts.js'
import type { WorkflowsState } from '../workflows/state.js'
import type { ChatFact } from './facts.js'
import type { TurnQuestionFact } from './turn-questions.js'

type Draft = Pick<Message, 'pane' | 'role' | 'kind' | 'text'> & Partial<Message>

const fromUser = (kind: string, text: string): Draft => ({
  pane: 'conversation',
  role: 'user',
  kind,
  text,
})

const toUser = (agentName: string | null, kind: string, text: string): Draft => ({
  pane: 'conversation',
  role: 'agent',
  agentName,
  kind,
  text,
})

const paneOf = ({ role }: Handoff): Message['pane'] =>
  role === 'lead' || role === 'entry_node' ? 'conversation' : 'collaboration'

const fromAgent = (handoff: Handoff, kind: string, text: string): Draft => ({
  ...toUser(handoff.record.agentName, kind, text),
  pane: kind === 'question' || kind === 'notice' ? 'conversation' : paneOf(handoff),
  handoffIndex: handoff.index,
  since: handoff.record.turns.at(-1)?.startedAt ?? null,
})

/** A node of an event-stream program may begin without a prompt. */
const promptTo = (task: WorkflowsState, handoff: Handoff): Draft | null => {
  const { parentIndex, agentName, input } = handoff.record
  if (input === '') return null
  const caller = findHandoff(task, parentIndex)?.record.agentName
  return {
    pane: 'collaboration',
    role: caller || handoff.call ? 'agent' : 'user',
    kind: 'prompt',
    text: input,
    agentName: caller ?? (handoff.call && task.workflow?.name) ?? null,
    to: agentName,
    handoffIndex: handoff.index,
  }
}

/** An agent that wrote no output is shown by its report, unless the task's status will say the same. */
const replyOf = (handoff: Handoff, output: string): Draft | null => {
  const report = handoff.intents.find((intent) => intent.type === 'report')?.report
  const showsReport = report?.status === 'complete' || paneOf(handoff) === 'collaboration'
  const text = output.trim() ? output : showsReport && report?.summary
  return text ? fromAgent(handoff, 'reply', text) : null
}

const aboutHandoff =
  <Fact extends { readonly handoffIndex: number | null }>(
    draft: (handoff: Handoff, fact: Fact, task: WorkflowsState) => Draft | null,
  ) =>
  (task: WorkflowsState, fact: Fact): Draft | null => {
    const handoff = findHandoff(task, fact.handoffIndex)
    return handoff && draft(handoff, fact, task)
  }

const asked = aboutHandoff<{ handoffIndex: number; questions: readonly string[] }>(
  (handoff, { questions }) => fromAgent(handoff, 'question', questions.join('\n\n')),
)

const verdicts = {
  once: 'Allowed once.',
  task: 'Allowed for this task.',
  repo: 'Allowed in this repository.',
  deny: 'Denied.',
}

type ShownFact =
  | TaskFact
  | HandoffFact
  | NodeFact
  | PlanningFact
  | PermissionFact
  | WorkflowFact
  | ChatFact
  | TurnQuestionFact
  | RewindFact

const drafts: Partial<ByFact<WorkflowsState, ShownFact, Draft | null>> = {
  // Only a fork has empty ones, where its prompt replaces several messages.
  MessageSent: (_, { text, steers, automatic }) =>
    text
      ? { automatic, ...fromUser('message', text), queued: true, steers: steers !== null }
      : null,
  AnswersSubmitted: (_, { answers, handoffIndex }) => ({
    ...fromUser('answer', answers.join('\n')),
    deliveredTo: handoffIndex,
  }),
  WorkflowStarted: (task, { briefed, prompt }) =>
    fromUser('message', briefed ? task.description : prompt),

  Journaled: ({ workflow }, { record, phaseIndex }) => {
    const name = workflow?.name ?? null
    if (record.type === 'Answered') return fromUser('answer', record.answers.join('\n').trimEnd())
    if (record.type === 'Asked') return toUser(name, 'question', record.questions.join('\n\n'))
    return record.type === 'StepFinished' && record.message && phaseIndex !== null
      ? toUser(name, 'phase', record.message)
      : null
  },

  WorkflowResumed: ({ workflow }) => {
    const questions = workflow?.questions.flatMap((it) => it.questions) ?? []
    return workflow && questions.length > 0
      ? toUser(workflow.name, 'question', questions.join('\n\n'))
      : null
  },

  StatusChanged: (task, { status }) => {
    const name = task.openHandoffs.at(-1)?.agent.name ?? task.mainAgent?.agent.name ?? null
    if (status.type === 'failed') return toUser(name, 'error', status.message)
    if (status.type === 'cancelled') return toUser(name, 'error', 'The task was cancelled.')
    return status.type === 'waiting' && status.reason !== 'no_report'
      ? toUser(name, 'notice', status.detail ?? status.reason)
      : null
  },

  // A rewind is told by the status that it brings. Left alone, that would still read as true after an undo.
  Rewound: (task, { handoffIndex }) =>
    handoffIndex === null
      ? toUser(task.mainAgent?.agent.name ?? null, 'notice', 'The rewind was undone.')
      : null,

  HandoffOpened: aboutHandoff((handoff, fact, task) => {
    if (handoff.role !== 'lead') return promptTo(task, handoff)
    // A message or a resume opens a lead's handoff too, but the user's words are shown already.
    const isStart = fact.continues === null && fact.triedAgents.length === 0 && fact.delivered === 0
    const message = fromUser('message', fact.briefed ? task.description : fact.news)
    return isStart || fact.inTerminal ? { ...message, deliveredTo: handoff.index } : null
  }),

  TurnQueued: (_, { reason, news, handoffIndex }) =>
    reason === 'terminal' ? { ...fromUser('message', news), deliveredTo: handoffIndex } : null,

  TurnEnded: aboutHandoff((handoff, { output }, task) => {
    // The output of an event-stream program repeats what its nodes have said.
    const hadNodes = isEventStream(handoff.agent) && task.handoffCount > handoff.index + 1
    return hadNodes ? null : replyOf(handoff, output)
  }),

  QuestionsAsked: asked,
  TurnAsked: asked,

  PlanSet: aboutHandoff((handoff, { plan, parts }) => {
    const news =
      parts.length > 0
        ? `The planner proposes to split the task into ${plural(parts.length, 'task')}.`
        : 'The plan is ready, and a message starts the task.'
    const text = `${news} ${plan.summary}`
    return fromAgent(handoff, 'notice', text)
  }),

  PermissionDecided: (_, { by, decision, reason, handoffIndex }) => {
    const text = `${verdicts[decision]} ${reason ?? ''}`.trim()
    return by === 'user' ? { ...fromUser('decision', text), deliveredTo: handoffIndex } : null
  },

  IntentRecorded: aboutHandoff((handoff, { final, intent }) =>
    final && intent.type === 'report' && intent.report.status === 'failed'
      ? fromAgent(handoff, 'error', intent.report.summary)
      : null,
  ),

  HandoffClosed: aboutHandoff((handoff, { error }) =>
    error === null || talksToUser(handoff.role) ? null : fromAgent(handoff, 'error', error),
  ),

  NodeStarted: aboutHandoff((handoff, { parentIndex, ownerIndex }, task) =>
    handoff.role === 'entry_node' && parentIndex === ownerIndex ? null : promptTo(task, handoff),
  ),

  NodeStopped: aboutHandoff((handoff, { output, error }) => {
    if (error !== null) return fromAgent(handoff, 'error', paragraphs(output, error))
    return output === '' ? null : fromAgent(handoff, 'reply', output)
  }),
}

/** `task` already includes the entry. */
export const messageFor = (task: WorkflowsState, entry: Entry<Tagged>): Message | null => {
  const draft = applyTable(drafts, task, entry)
  if (!draft) return null
  const unset = { agentName: null, handoffIndex: null, to: null, since: null, deliveredTo: null }
  const defaults = { queued: false, steers: false, automatic: false, ...unset }
  return { seq: entry.seq, place: entry.seq, timestamp: entry.at, ...defaults, ...draft }
}
