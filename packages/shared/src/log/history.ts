import type { HistoryEvent } from '../records/events.js'
import type { Status } from '../records/status.js'
import { clip } from '../text.js'
import type { Entry, Fact } from './fact.js'
import type { JournalRecord } from './journal.js'

const VALUE_CHARS = 200

type Data = Readonly<Record<string, string | number | null>>
type Told = readonly [eventType: string, data: Data] | null

const causeOf = (status: Status): Data => {
  if (status.type === 'waiting') return { reason: status.reason, detail: status.detail }
  return status.type === 'failed' ? { detail: status.message } : {}
}

const tellRecord = (record: JournalRecord): Told => {
  if (record.type === 'Asked') return ['questions_asked', { text: record.questions.join(' · ') }]
  if (record.type === 'Answered') return ['answers_submitted', { text: record.answers.join(' · ') }]
  if (record.type !== 'StepFinished' || record.signals.length === 0) return null
  const types = record.signals.map(({ type }) => type).join(', ')
  return [
    'workflow_signal',
    { types, text: record.signals.flatMap(({ message }) => message ?? []).join(' · ') },
  ]
}

const tell = (fact: Fact): Told => {
  switch (fact.type) {
    case 'TaskCreated':
      return ['task_created', {}]
    case 'AttachmentAdded':
      return ['attachment_added', { filename: fact.attachment.filename }]
    case 'AttachmentRemoved':
      return ['attachment_removed', { filename: fact.filename }]
    case 'WorktreeCreated': {
      const { branch, base } = fact
      return ['worktree_created', { branch, uncommittedLeftOut: base.leftOut.count }]
    }
    case 'Forked':
      return ['task_forked', { taskId: fact.origin.taskId, fromIndex: fact.origin.handoffIndex }]
    case 'WorktreeFreed':
      return ['worktree_freed', {}]
    case 'SetupNoted':
      return [`setup_${fact.stage}`, { text: fact.command }]
    case 'SideMerged':
      return ['parallel_work_merged', { conflicts: fact.conflicts.join(', ') || null }]
    case 'BaseBroughtIn':
      return [
        'base_brought_in',
        { commit: fact.commit, conflicts: fact.conflicts.join(', ') || null },
      ]
    case 'MergeEnded': {
      const { branch, commit, error } = fact
      return error === null
        ? ['merged', { branch, commit }]
        : ['merge_failed', { branch, text: error }]
    }
    case 'Pushed':
      return ['pushed', { remote: fact.remote, commit: fact.commit, text: fact.pullRequest }]
    case 'BudgetSet':
      return ['budget_set', fact.budget]
    case 'UnattendedSet':
      return ['unattended_set', { unattended: String(fact.unattended) }]
    case 'AgentChosen':
      return fact.role === 'planner' ? ['planning_started', { agentName: fact.agent.name }] : null
    case 'PlanSet':
      return [
        fact.handoffIndex === null ? 'plan_edited' : 'planning_completed',
        { summary: fact.plan.summary },
      ]
    case 'MessageSent':
      return ['message_sent', { text: fact.text, blocked: fact.blocked ? 'true' : null }]
    case 'MessagesWithdrawn':
      return ['messages_withdrawn', {}]
    case 'Resumed':
      return ['task_resumed', {}]
    case 'NodeStarted': {
      const { node, handoffIndex, parentIndex } = fact
      return [
        'agent_handoff_started',
        { agentName: node.name, handoffIndex, parentIndex, nodeId: node.id },
      ]
    }
    case 'NodeStopped': {
      const { agentName, handoffIndex, outcome, output, awaitsUser } = fact
      const data = { agentName, handoffIndex, outputLength: output.length, outcome }
      return ['agent_handoff_completed', { ...data, awaitsUser: awaitsUser ? 'true' : null }]
    }
    case 'HandoffOpened': {
      const { agent, handoffIndex, parentIndex } = fact
      return [
        'agent_handoff_started',
        { agentName: agent.name, handoffIndex, parentIndex, role: fact.role },
      ]
    }
    case 'HandoffClosed': {
      const { agentName, handoffIndex, outputLength, outcome } = fact
      return ['agent_handoff_completed', { agentName, handoffIndex, outputLength, outcome }]
    }
    case 'IntentRecorded': {
      const { intent, handoffIndex } = fact
      return intent.type === 'report'
        ? [
            'completion_report_submitted',
            { handoffIndex, status: intent.report.status, final: fact.final ? 'true' : null },
          ]
        : null
    }
    case 'QuestionsAsked': {
      const { handoffIndex, questionId, questions } = fact
      return ['questions_asked', { handoffIndex, questionId, text: questions.join(' · ') }]
    }
    case 'AnswersSubmitted': {
      const { handoffIndex, questionId, answers } = fact
      return ['answers_submitted', { handoffIndex, questionId, text: answers.join(' · ') }]
    }
    case 'PermissionRequested':
      return ['permission_requested', fact.permission]
    case 'PermissionDecided': {
      const { permission, decision, reason, by } = fact
      return ['permission_decided', { ...permission, decision, reason, by }]
    }
    case 'SilenceNoted':
      return fact.since === null
        ? null
        : ['agent_silent', { handoffIndex: fact.handoffIndex, since: fact.since }]
    case 'TurnQueued':
      return fact.reason === 'restart' || fact.reason === 'rebuilt'
        ? ['turn_repeated', { handoffIndex: fact.handoffIndex, reason: fact.reason }]
        : null
    case 'StatusChanged': {
      const { from, status } = fact
      if (from !== status.type)
        return ['status_changed', { from, to: status.type, ...causeOf(status) }]
      return status.type === 'waiting'
        ? ['waiting_changed', { to: status.type, ...causeOf(status) }]
        : null
    }
    case 'WorkflowStarted':
      return ['workflow_started', { workflow: fact.name }]
    case 'Journaled':
      return tellRecord(fact.record)
    case 'PlacementNoted':
    case 'Imported':
    case 'SnapshotTaken':
    case 'SideOpened':
    case 'MergePrepared':
    case 'WorkflowResumed':
    case 'ExecutorStarted':
    case 'ExecutorEnded':
    case 'PhaseOpened':
    case 'AgentRequested':
    case 'TaskDescribed':
    case 'GraphNoted':
    case 'TurnStarted':
    case 'TurnEnded':
    case 'SessionNoted':
    case 'StopRequested':
    case 'HandoffPaused':
    case 'TaskSettled':
      return null
  }
}

/** What a fact adds to the history. It needs no other fact, so history is read in pages. */
export const toHistoryEvent = ({ seq, at, fact }: Entry): HistoryEvent | null => {
  const told = tell(fact)
  if (!told) return null
  const [eventType, data] = told
  const present = Object.entries(data).filter(([, value]) => value !== null)
  const short = present.map(([key, value]) => [key, clip(String(value), VALUE_CHARS)])
  return { seq, timestamp: at, eventType, data: Object.fromEntries(short) }
}
