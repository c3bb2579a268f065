import type { Status } from '@baton/shared'
import { clip, waiting } from '@baton/shared/internal'
import { limitOnHandoffs, limitOnTurns, waitForBudget } from '../budgets/budgets.js'
import { hasOpenCallee, liveHandoffs, pendingPermissions } from './queries.js'
import type { Handoff, HandoffsState } from './state.js'

const PERMISSION_CHARS = 2000

const waitOf = (task: HandoffsState, handoff: Handoff): Status | null => {
  const { stage, agent } = handoff
  switch (stage.type) {
    case 'asking': {
      const { questionId, questions } = stage
      return { type: 'awaiting_input', questionId, questions, agentName: agent.name }
    }
    case 'running': {
      const [permission] = pendingPermissions(handoff)
      if (!permission) return null
      const { permissionId, tool } = permission
      const wish = `${agent.name} wants to use ${tool}: ${permission.detail}`
      const detail = clip(wish, PERMISSION_CHARS)
      return { type: 'waiting', reason: 'permission', detail, until: null, permissionId }
    }
    case 'paused':
      return waiting(stage.reason, stage.detail, stage.until)
    case 'queued':
      return (
        waitForBudget(limitOnTurns(task)) ??
        (stage.whyNoWorker ? waiting('no_worker', stage.whyNoWorker) : null)
      )
    case 'idle':
      return hasOpenCallee(task, handoff) ? null : waitForBudget(limitOnHandoffs(task))
  }
}

/** What each live handoff is waiting for, as a status of the task. */
export const handoffWaits = (task: HandoffsState): readonly Status[] =>
  liveHandoffs(task).flatMap((handoff) => waitOf(task, handoff) ?? [])
