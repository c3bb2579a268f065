import type { Handoff, TaskState } from '@baton/shared/internal'
import { timeLeftMs } from './budget.js'

/** How long a program may run on after a call that decides how its turn ends. */
const GRACE_MS = 60_000

interface Deadline {
  readonly reason: 'quota' | 'budget' | 'grace'
  readonly atMs: number
}

/** When time alone will change a handoff. */
export const deadlineOf = (state: TaskState, handoff: Handoff): Deadline | null => {
  const { step, decidedAt } = handoff
  if (handoff.abandoned) return null
  if (step.type === 'paused')
    return step.until === null ? null : { reason: 'quota', atMs: Date.parse(step.until) }
  if (step.type !== 'running' || handoff.stopReason) return null
  if (decidedAt) return { reason: 'grace', atMs: Date.parse(decidedAt) + GRACE_MS }
  return step.since === null || timeLeftMs(state) === Infinity
    ? null
    : { reason: 'budget', atMs: Date.parse(step.since) + timeLeftMs(state) }
}
