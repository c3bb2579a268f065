// Whether a conversation is working or waiting. The server and the page both decide it here.
import type { WorkflowStatus } from './records/conversation.js'
import type { HistoryEvent } from './records/events.js'

export type WorkflowSignal =
  // The agent that the user talks to has stopped, or something else needs the user.
  | 'entry_stop'
  | 'other_stop'
  | 'workflow_complete'
  | 'workflow_error'
  // The user has sent a message, answered, started or resumed.
  | 'user_turn'
  | 'new_conversation'

export const workflowStatus = (status: WorkflowStatus, signal: WorkflowSignal): WorkflowStatus => {
  const isOpen = status === 'running' || status === 'partial'
  switch (signal) {
    case 'entry_stop':
      return isOpen ? 'partial' : status
    case 'other_stop':
      return status
    case 'workflow_complete':
      return isOpen ? 'complete' : status
    case 'workflow_error':
      return isOpen ? 'error' : status
    case 'user_turn':
    case 'new_conversation':
      return 'running'
  }
}

const signalsOfStatus = ({ from, to, reason }: HistoryEvent['data']): readonly WorkflowSignal[] => {
  switch (to) {
    case 'completed':
      return ['workflow_complete']
    case 'failed':
    case 'cancelled':
      return ['workflow_error']
    case 'planned':
      // A plan that the user writes reopens a failed chat, which then waits for them to start it.
      return from === 'planning' ? ['entry_stop'] : ['user_turn', 'entry_stop']
    case 'awaiting_input':
      return ['entry_stop']
    case 'waiting':
      // A pause for a usage limit ends by itself, so it counts as running.
      return [reason === 'quota' ? 'user_turn' : 'entry_stop']
    default:
      return ['user_turn']
  }
}

const signalsOf = ({ eventType, data }: HistoryEvent): readonly WorkflowSignal[] => {
  switch (eventType) {
    case 'status_changed':
    case 'waiting_changed':
      return signalsOfStatus(data)
    case 'message_sent':
      return data.blocked ? [] : ['user_turn']
    case 'turn_repeated':
      return ['user_turn']
    case 'agent_handoff_started':
      return data.role === 'lead' ? ['user_turn'] : []
    case 'agent_handoff_completed':
      return [data.awaitsUser ? 'entry_stop' : 'other_stop']
    case 'completion_report_submitted':
      return data.final && data.status !== 'blocked'
        ? [data.status === 'complete' ? 'workflow_complete' : 'workflow_error']
        : []
    default:
      return []
  }
}

export const statusAfterEvent = (status: WorkflowStatus, event: HistoryEvent): WorkflowStatus =>
  signalsOf(event).reduce(workflowStatus, status)
