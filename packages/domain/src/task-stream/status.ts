// A task's status is derived from what its features are waiting for.
import type { Status } from '@baton/shared'
import { laneOf } from '@baton/shared/internal'
import { chatWait } from '../chat/rules.js'
import { liveHandoffs } from '../handoffs/queries.js'
import { handoffWaits } from '../handoffs/status.js'
import type { TaskFact } from '../tasks/facts.js'
import { workflowWait } from '../workflows/advance.js'
import { liveRun } from '../workflows/state.js'
import type { TaskState } from './evolve.js'

/** A question comes first, then anything else that needs the user, then a wait that ends by itself. */
const urgency = (status: Status): number =>
  status.type === 'waiting' ? (status.reason === 'quota' ? 0 : 1) : 2

const workingStatus = (task: TaskState): Status =>
  task.mainAgent?.role === 'planner' && !liveRun(task)
    ? { type: 'planning', agentName: task.mainAgent.agent.name }
    : { type: 'active' }

const statusOf = (task: TaskState): Status => {
  const waits = [...handoffWaits(task), workflowWait(task), chatWait(task)].flatMap(
    (it) => it ?? [],
  )
  const isWorking = liveHandoffs(task).length > 0 || liveRun(task) !== null
  const [mostUrgent] = waits.toSorted((a, b) => urgency(b) - urgency(a))
  return mostUrgent ?? (isWorking ? workingStatus(task) : task.statusAtRest)
}

const isSameStatus = (a: Status, b: Status): boolean => {
  const keys = Object.keys({ ...a, ...b })
  return JSON.stringify(a, keys) === JSON.stringify(b, keys)
}

export const statusChanges = (task: TaskState): readonly TaskFact[] => {
  const status = statusOf(task)
  if (isSameStatus(status, task.status)) return []
  const from = task.status.type
  const wasAtRest = ['ready', 'finished'].includes(laneOf(task.status))
  if (!wasAtRest || status.type !== 'waiting') return [{ type: 'StatusChanged', from, status }]
  // A task that is started with its budget already spent is shown to begin, and then to wait.
  const working = workingStatus(task)
  return [
    { type: 'StatusChanged', from, status: working },
    { type: 'StatusChanged', from: working.type, status },
  ]
}
