import type { Status } from '@baton/shared'
import { clip, waiting, type Landing } from '@baton/shared/internal'
import { STATUS_CHARS } from '../tasks/state.js'
import { hasWorkUnderWay } from '../workflows/state.js'
import { endedWell } from './advance.js'
import type { LandingState, TaskLanding } from './state.js'

type Progress = readonly [state: Landing['state'], detail: string | null]

const progressInQueue = ({ place, attempt, entry }: TaskLanding): Progress => {
  const { hold, setback, commit, passed } = attempt
  const isNext = place?.turn === 'next'
  if (hold) return ['queued', hold.detail]
  if (!place || place.turn === 'later') return ['queued', null]
  if (setback)
    return isNext
      ? ['checking', `Its check failed, so ${entry?.branch} is checked without it.`]
      : ['queued', `${setback.detail} That counts only once the tasks ahead have landed.`]
  if (commit && passed)
    return isNext
      ? ['checking', 'Its commit is being put on the branch.']
      : ['queued', 'It is ready, and waits for the tasks ahead.']
  if (!commit) return ['checking', 'Its commit is being made, through any git hooks.']
  return ['checking', isNext ? null : 'It is checked on top of the tasks ahead.']
}

/** "Landed" holds only while the branch has all the task's work. */
export const landingView = ({ landing, unmerged }: LandingState): Landing | null => {
  if (!landing || landing.stage === 'planned' || (landing.stage === 'landed' && unmerged))
    return null
  const { stage, place, entry, attempt, commit, repairs } = landing
  const [state, detail] = stage === 'queued' ? progressInQueue(landing) : [stage, landing.detail]
  return {
    state,
    position: stage === 'queued' ? (place?.position ?? null) : null,
    branch: entry?.branch ?? null,
    detail: detail && clip(detail, STATUS_CHARS),
    commit,
    checked: commit !== null && Boolean(attempt.passed?.command),
    repairs,
    output: attempt.setback?.output ?? '',
  }
}

/** A landing that cannot go on needs the user, unless the agent's own status says so already. */
export const landingWait = (task: LandingState): Status | null => {
  const { landing } = task
  if (!landing || hasWorkUnderWay(task) || !endedWell(task.statusAtRest)) return null
  const held = landing.stage === 'queued' ? landing.attempt.hold?.detail : null
  const detail = landing.stage === 'failed' ? `It could not land. ${landing.detail}` : held
  return detail ? waiting('landing', clip(detail, STATUS_CHARS)) : null
}
