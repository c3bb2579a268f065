// What a task in the merge queue needs done next.
import type { Effect } from '../stream/stream.js'
import type { Attempt, LandingState, TaskLanding } from './state.js'

type StepName = 'PrepareLanding' | 'CheckLanding' | 'CheckBase' | 'AwaitCheckout'

export interface LandingStep<Type extends StepName = StepName> extends Effect {
  readonly type: Type
  readonly landing: TaskLanding
  readonly branch: string
  readonly snapshot: string
  readonly parent: string | null
}

/** Follows the tasks ahead and the branch, and reports each change of place. */
export interface WatchQueue extends Effect {
  readonly type: 'WatchQueue'
  readonly branch: string
  readonly entrySeq: number
}

export type LandingEffect = WatchQueue | { [Type in StepName]: LandingStep<Type> }[StepName]

/** A failure may come from the tasks ahead or from the base, so nothing follows from it until it is `next`. */
const stepOf = (attempt: Attempt, isNext: boolean): StepName | null => {
  const { setback, commit, passed, isBaseGreen, hold } = attempt
  if (setback)
    return isNext && setback.cause === 'check' && !isBaseGreen && !hold ? 'CheckBase' : null
  if (!commit) return 'PrepareLanding'
  if (!passed) return 'CheckLanding'
  return isNext ? 'AwaitCheckout' : null
}

export const dueLandingEffects = ({
  landing,
  operation,
}: LandingState): readonly LandingEffect[] => {
  if (landing?.stage !== 'queued' || !landing.entry) return []
  const { entry, place, attempt } = landing
  const { branch, snapshot, seq: entrySeq } = entry
  const watch = { type: 'WatchQueue', id: `queue:${entrySeq}`, branch, entrySeq } as const
  const type = place && place.turn !== 'later' && stepOf(attempt, place.turn === 'next')
  if (!type || (type === 'AwaitCheckout' && operation)) return [watch]
  const id = `${type}:${attempt.seq}:${attempt.failedMoves}`
  return [watch, { type, id, landing, branch, snapshot, parent: place.parent }]
}
