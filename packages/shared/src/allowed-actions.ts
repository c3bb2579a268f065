import { laneOf, type Status } from './records/status.js'
import type { TaskSummary } from './records/task.js'

/** What the user can ask of a task. A message is always accepted. */
export type UserAction =
  'plan' | 'start' | 'answer' | 'resume' | 'complete' | 'cancel' | 'delete' | 'merge' | 'push'

/** The agent has replied, or reported that it is blocked, and its handoff is closed. */
const waitsForMessage = (status: Status): boolean =>
  status.type === 'waiting' && (status.reason === 'no_report' || status.reason === 'blocked')

/** Whether the work is over unless the user asks for more. */
export const hasEnded = (status: Status): boolean =>
  laneOf(status) === 'finished' || waitsForMessage(status)

/** What each status allows. The server refuses the rest, and the page does not offer it. */
export const allows = (
  { status, operation }: Pick<TaskSummary, 'status'> & Partial<Pick<TaskSummary, 'operation'>>,
  action: UserAction,
): boolean => {
  const lane = laneOf(status)
  const stopped = status.type === 'failed' || status.type === 'cancelled'
  switch (action) {
    case 'plan':
      return lane === 'ready' || stopped
    case 'start':
    case 'delete':
    case 'merge':
    case 'push':
      return lane === 'ready' || hasEnded(status)
    case 'answer':
      return status.type === 'awaiting_input'
    case 'resume':
      return stopped || (status.type === 'waiting' && status.reason !== 'permission')
    case 'complete':
      return status.type === 'waiting'
    case 'cancel':
      return lane !== 'finished' || Boolean(operation)
  }
}
