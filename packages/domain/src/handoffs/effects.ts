// What each open handoff needs next: a turn, a deadline, or something from the user.
import type { Status } from '@baton/shared'
import { clip, waiting } from '@baton/shared/internal'
import {
  limitOnHandoffs,
  limitOnTurns,
  timeRunsOutAtMs,
  waitForBudget,
} from '../budgets/budgets.js'
import type { Effect } from '../stream/stream.js'
import {
  hasOpenCallee,
  liveHandoffs,
  mustStop,
  pendingPermissions,
  runningStages,
} from './queries.js'
import type { Handoff, HandoffsState } from './state.js'
import type { TurnId } from './values.js'

/** How long a program may run on after it has called one of Baton's tools. */
const GRACE_MS = 60_000

export interface RunTurn extends Effect, TurnId {
  readonly type: 'RunTurn'
  /** True once the turn is on record as running. If nothing is running it, its server has died. */
  readonly hasBegun: boolean
}

export interface Wake extends Effect {
  readonly type: 'Wake'
  readonly atMs: number
}

interface Deadline {
  readonly reason: 'quota' | 'budget' | 'grace'
  readonly atMs: number
}

/** When time alone will change a handoff. */
export const deadlineOf = (task: HandoffsState, handoff: Handoff): Deadline | null => {
  const { stage, graceFrom } = handoff
  if (handoff.abandoned) return null
  if (stage.type === 'paused')
    return stage.until === null ? null : { reason: 'quota', atMs: Date.parse(stage.until) }
  if (stage.type !== 'running' || handoff.stopReason) return null
  if (graceFrom) return { reason: 'grace', atMs: Date.parse(graceFrom) + GRACE_MS }
  if (stage.since === null || task.budget.maxMinutes === null) return null
  const clocks = runningStages(task).flatMap(({ since }) => since ?? [])
  return { reason: 'budget', atMs: timeRunsOutAtMs(task, clocks) }
}

/** The handoffs whose turn is running or may begin. Each worktree has one turn at a time. */
export const handoffsWithTurn = (task: HandoffsState): readonly Handoff[] => {
  const running = task.openHandoffs.filter(({ stage }) => stage.type === 'running')
  const queued = limitOnTurns(task)
    ? []
    : liveHandoffs(task).filter(({ stage }) => stage.type === 'queued')
  return [...running, ...queued].filter(
    ({ worktree }, position, all) => all.findIndex((it) => it.worktree === worktree) === position,
  )
}

export const dueTurns = (task: HandoffsState): readonly RunTurn[] =>
  handoffsWithTurn(task).map((handoff) => {
    const hasBegun = handoff.stage.type === 'running'
    const attempt = hasBegun ? handoff.attempt : handoff.attempt + 1
    return {
      type: 'RunTurn',
      id: `turn:${handoff.index}:${attempt}`,
      handoffIndex: handoff.index,
      attempt,
      hasBegun,
      mustStop: hasBegun && mustStop(handoff),
    }
  })

export const dueWakes = (task: HandoffsState): readonly Wake[] =>
  task.openHandoffs
    .flatMap((handoff) => deadlineOf(task, handoff) ?? [])
    .map(({ atMs }) => ({ type: 'Wake', id: `wake:${atMs}`, atMs }))

const PERMISSION_CHARS = 2000

const waitOf = (task: HandoffsState, handoff: Handoff): Status | null => {
  const { stage, agent } = handoff
  switch (stage.type) {
    case 'asking':
      return null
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

/** What each live handoff is waiting for, apart from an answer, as a status of the task. */
export const handoffWaits = (task: HandoffsState): readonly Status[] =>
  liveHandoffs(task).flatMap((handoff) => waitOf(task, handoff) ?? [])
