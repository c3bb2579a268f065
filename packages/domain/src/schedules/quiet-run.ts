// A scheduled run that has changed nothing and asks nothing is over, and does not wait for a reply.
import { endsOnQuestion } from '../handoffs/queries.js'
import type { TaskFact } from '../tasks/facts.js'
import { hasWorkUnderWay, type WorkflowsState } from '../workflows/state.js'

export const hasChangedNothing = ({ measured }: WorkflowsState): boolean =>
  measured?.size.count === 0

export const advanceScheduledRun = (task: WorkflowsState): readonly TaskFact[] => {
  const { partOf, statusAtRest } = task
  const hasOnlyReplied = statusAtRest.type === 'waiting' && statusAtRest.reason === 'no_report'
  if (partOf?.kind !== 'schedule' || !hasOnlyReplied || hasWorkUnderWay(task)) return []
  // Once the user has written, a later handoff talks to them, and it is a conversation like any other.
  const last = task.closedHandoffs?.top
  const isAlone = task.queuedMessages.length === 0 && last?.index === 0
  return isAlone && !endsOnQuestion(task) && hasChangedNothing(task)
    ? [{ type: 'TaskSettled', status: { type: 'completed' } }]
    : []
}
