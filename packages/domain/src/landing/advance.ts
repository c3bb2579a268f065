// What follows for a landing without anyone asking.
import type { Status } from '@baton/shared'
import { plural } from '@baton/shared/internal'
import type { Operation, ReviewFact } from '../review/facts.js'
import { liveRun } from '../workflows/state.js'
import type { LandingFact, Setback } from './facts.js'
import { isOver, type LandingState, type TaskLanding } from './state.js'

export type LandingFacts = readonly (LandingFact | ReviewFact)[]

export const landingEnded = (
  outcome: 'landed' | 'failed' | 'left',
  detail: string,
  commit: string | null = null,
): LandingFact => ({ type: 'LandingEnded', outcome, detail, commit })

export const operationRequested = (operation: Operation): ReviewFact => ({
  type: 'OperationRequested',
  operation,
  request: null,
})

/** Sends a setback to the agent, or ends the landing with it. */
export const afterSetback = (landing: TaskLanding, { cause, detail }: Setback): LandingFacts => {
  const { options, repairs, entry } = landing
  if (cause === 'nothing_new') return [landingEnded('landed', detail)]
  if (cause === 'other') return [landingEnded('failed', detail)]
  if (repairs >= options.repairs) {
    const tried =
      repairs > 0
        ? ` It has gone back to the agent ${repairs === 1 ? 'once' : plural(repairs, 'time')}.`
        : ''
    return [landingEnded('failed', detail + tried)]
  }
  const { from, anyway, message } = options
  const update = { into: entry?.branch ?? null, from, anyway, message, expectTree: null }
  return [{ type: 'RepairBegun', detail }, operationRequested({ type: 'update', ...update })]
}

/** Whether the agent has said that it is done, or has simply replied. */
export const endedWell = (status: Status): boolean =>
  status.type === 'completed' || (status.type === 'waiting' && status.reason === 'no_report')

/** Whether the user has asked for more work, even if a budget holds that back. */
export const hasMoreToDo = (task: LandingState): boolean =>
  task.openHandoffs.length > 0 ||
  liveRun(task) !== null ||
  task.terminal !== null ||
  (task.deliversMessages && task.queuedMessages.length > 0)

export const isAtRest = (task: LandingState): boolean =>
  !hasMoreToDo(task) && task.executor.stage === 'none'

/** The user approved one tree, and a repair makes another. */
const join = ({ options, entry }: TaskLanding): LandingFacts => [
  operationRequested({
    type: 'queue',
    ...options,
    into: entry?.branch ?? options.into,
    expectTree: null,
  }),
]

export const advanceLanding = (task: LandingState): LandingFacts => {
  const { landing, operation, statusAtRest } = task
  if (!landing || isOver(landing) || operation?.operation.type === 'land') return []
  if (landing.reasonToLeave) return [landingEnded('left', landing.reasonToLeave)]
  if (operation || !isAtRest(task)) return []
  if (landing.stage === 'planned') return statusAtRest.type === 'completed' ? join(landing) : []
  if (landing.stage === 'repairing')
    return endedWell(statusAtRest)
      ? join(landing)
      : [landingEnded('failed', `${landing.detail} The agent did not finish the repair.`)]
  const { setback, isBaseGreen } = landing.attempt
  const isOwnFault = landing.place?.turn === 'next' && (setback?.cause !== 'check' || isBaseGreen)
  return setback && isOwnFault ? afterSetback(landing, setback) : []
}
