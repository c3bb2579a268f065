// A run's place between steps. Replay and a live run move it by the same functions.
import {
  DEFAULT_PHASE_ICON,
  limits,
  plural,
  type JournalRecord,
  type RecordOf,
} from '@baton/shared/internal'
import { frozenJson } from './json.js'
import type { Ledger } from './ledger.js'
import type { Schedule } from './scheduler.js'
import type { Workflow } from './types.js'

export const SIGNAL_KEY = 'signal'

export interface Place<S> {
  /** The state that the coming round reads. */
  readonly state: S
  readonly due: readonly string[]
  readonly stepsStarted: number
  readonly humanInput: string | null
  /** The steps of the round before that asked for the user. */
  readonly calling: readonly number[]
}

export interface Course<S extends object> {
  readonly workflow: Workflow<S>
  readonly schedule: Schedule<S>
  readonly ledger: Ledger
  readonly parent: number | null
}

export const firstPlace = <S extends object>({ workflow }: Course<S>, state: S): Place<S> => ({
  state: frozenJson(state, 'initialState'),
  due: workflow.nodes.slice(0, 1).map(({ id }) => id),
  stepsStarted: 0,
  humanInput: null,
  calling: [],
})

export const questionOf = ({ signals, message }: RecordOf<'StepFinished'>): string | null => {
  const signal = signals.find(({ type }) => type === 'human_input_required')
  return signal
    ? signal.message || message || 'The workflow is waiting for you. Reply to go on.'
    : null
}

/** `finishes` are in the round's order. `state` may be given where it is already known. */
export const afterRound = <S extends object>(
  { schedule }: Course<S>,
  place: Place<S>,
  ran: readonly string[],
  finishes: readonly RecordOf<'StepFinished'>[],
  state: S = finishes.reduce((so, { update }) => schedule.merge(so, update), place.state),
): Place<S> => ({
  humanInput: place.humanInput,
  state,
  due: [...place.due.filter((id) => !ran.includes(id)), ...finishes.flatMap(({ next }) => next)],
  stepsStarted: place.stepsStarted + ran.length,
  calling: finishes.filter((finish) => questionOf(finish) !== null).map(({ step }) => step),
})

export type Move<S> =
  | {
      readonly type: 'round'
      readonly place: Place<S>
      readonly steps: readonly RecordOf<'StepStarted'>[]
      readonly records: readonly JournalRecord[]
    }
  | {
      readonly type: 'completed' | 'paused'
      readonly place: Place<S>
      readonly records: readonly JournalRecord[]
    }
  | {
      readonly type: 'failed'
      readonly place: Place<S>
      readonly records: readonly JournalRecord[]
      readonly error: string
    }

export const runEnded = (
  { parent }: { parent: number | null },
  error: string | null,
): readonly JournalRecord[] => (parent === null ? [{ type: 'RunEnded', error }] : [])

/** What follows from a place, with the records that the journal does not have yet. */
export const nextMove = <S extends object>(course: Course<S>, earlier: Place<S>): Move<S> => {
  const { workflow, schedule, ledger, parent } = course
  const answers = earlier.calling.map((step) => ledger.answers(step, SIGNAL_KEY))
  if (answers.includes(undefined)) return { type: 'paused', place: earlier, records: [] }
  const humanInput = answers.at(-1)?.join('\n')
  const place = humanInput === undefined ? earlier : { ...earlier, humanInput }
  const ready = schedule.ready(place.due)
  if (ready.length === 0) return { type: 'completed', place, records: runEnded(course, null) }

  const known = ledger.startsIn(parent).slice(place.stepsStarted, place.stepsStarted + ready.length)
  if (known.length > 0) {
    if (ready.some((id, at) => known[at]?.nodeId !== id))
      throw new Error(
        `The workflow "${workflow.name}" has changed since this run began, so it cannot go on.`,
      )
    return { type: 'round', place, steps: known, records: [] }
  }
  const maxSteps = workflow.maxSteps ?? limits.workflowSteps
  if (place.stepsStarted + ready.length > maxSteps) {
    const error = `The workflow "${workflow.name}" reached maxSteps (${plural(maxSteps, 'step')}) before the node "${ready[0]}".`
    return { type: 'failed', place, records: runEnded(course, error), error }
  }
  const steps = ready.map((nodeId) => {
    const { phaseName = null, phaseIcon = DEFAULT_PHASE_ICON } = schedule.nodeOf(nodeId)
    return {
      type: 'StepStarted',
      step: ledger.newStep(),
      parent,
      nodeId,
      phaseName,
      phaseIcon,
    } as const
  })
  return { type: 'round', place, steps, records: steps }
}
