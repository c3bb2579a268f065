import type { Status } from '@baton/shared'
import { clip, liveRun, pendingPermissions, waiting } from '@baton/shared/internal'
import type { Handoff, TaskState } from '@baton/shared/internal'
import { hasMailToDeliver } from './advance.js'
import { handoffBarrier, turnBarrier } from './budget.js'
import { hasOpenCallee, liveHandoffs } from './handoffs.js'
import { workflowWait } from './workflow.js'

const DETAIL_CHARS = 2000

const overBudget = (detail: string | null): Status | null =>
  detail === null ? null : waiting('budget', detail)

const waitOf = (state: TaskState, handoff: Handoff): Status | null => {
  const { step, agent } = handoff
  switch (step.type) {
    case 'asking': {
      const { questionId, questions } = step
      return { type: 'awaiting_input', questionId, questions, agentName: agent.name }
    }
    case 'running': {
      const [permission] = pendingPermissions(handoff)
      if (!permission) return null
      const { permissionId, tool } = permission
      const detail = clip(`${agent.name} wants to use ${tool}: ${permission.detail}`, DETAIL_CHARS)
      return { type: 'waiting', reason: 'permission', detail, until: null, permissionId }
    }
    case 'paused':
      return waiting(step.reason, step.detail, step.until)
    case 'queued':
      return (
        overBudget(turnBarrier(state)) ??
        (step.unplaced ? waiting('no_worker', step.unplaced) : null)
      )
    case 'idle':
      return hasOpenCallee(state, handoff) ? null : overBudget(handoffBarrier(state))
  }
}

const urgency = (status: Status): number =>
  status.type === 'waiting' ? (status.reason === 'quota' ? 0 : 1) : 2

export const workingStatus = ({ entry, workflow }: TaskState): Status =>
  entry?.role === 'planner' && workflow?.stage !== 'live'
    ? { type: 'planning', agentName: entry.agent.name }
    : { type: 'active' }

/** The status follows from the open handoffs, and what needs the user comes first. */
export const statusOf = (state: TaskState): Status => {
  const live = liveHandoffs(state)
  if (live.length === 0 && !liveRun(state))
    return (hasMailToDeliver(state) && overBudget(handoffBarrier(state))) || state.resting
  const waits = [...live.map((handoff) => waitOf(state, handoff)), workflowWait(state)].flatMap(
    (wait) => wait ?? [],
  )
  return waits.toSorted((a, b) => urgency(b) - urgency(a))[0] ?? workingStatus(state)
}
