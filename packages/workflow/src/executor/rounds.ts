// Takes a run from one round of steps to the next. Replay and a live run use the same functions.
import type { JournalRecord, RecordOf } from '@baton/domain/workflow-protocol'
import { DEFAULT_PHASE_ICON, limits, plural } from '@baton/shared/internal'
import * as E from 'fp-ts/lib/Either.js'
import type { Workflow } from '../definition/types.js'
import type { Run } from './context.js'
import { SIGNAL_KEY } from './journal.js'
import type { Scheduler } from './scheduler.js'

export type Finish = RecordOf<'StepFinished'>

/** The top-level workflow of a run, or a subgraph that the step `parent` runs. */
export interface Scope<S> {
  readonly run: Run
  readonly workflow: Pick<Workflow<object>, 'name' | 'maxSteps' | 'parallel'>
  readonly scheduler: Scheduler<S>
  readonly parent: number | null
}

/** Where a scope stands between two rounds. */
export interface Position<S> {
  /** The state that the coming round reads. */
  readonly state: S
  readonly dueNodes: readonly string[]
  readonly stepsStarted: number
  readonly humanInput: string | null
  /** The previous round's steps that signalled `human_input_required`. */
  readonly stepsAwaitingInput: readonly number[]
}

/** What happens next. `records` are those that must be committed for it. */
export type Transition<S> = {
  readonly position: Position<S>
  readonly records: readonly JournalRecord[]
} & (
  | { readonly type: 'round'; readonly steps: readonly RecordOf<'StepStarted'>[] }
  | { readonly type: 'completed' | 'paused' }
  | { readonly type: 'failed'; readonly error: string }
)

export type Round<S> = Extract<Transition<S>, { type: 'round' }>

/** The question of a step that signalled `human_input_required`, or null. */
export const questionOf = ({ signals, message }: Finish): string | null => {
  const signal = signals.find(({ type }) => type === 'human_input_required')
  if (!signal) return null
  return signal.message || message || 'The workflow is waiting for you. Reply to go on.'
}

/** The end of a subgraph does not end the run, so it has no record. */
const endRecords = (parent: number | null, error: string | null): readonly JournalRecord[] =>
  parent === null ? [{ type: 'RunEnded', error }] : []

export const failAt = <S>(scope: Scope<S>, position: Position<S>, error: string): Transition<S> => {
  const records = endRecords(scope.parent, error)
  return { type: 'failed', position, error, records }
}

export const transitionFrom = <S>(scope: Scope<S>, from: Position<S>): Transition<S> => {
  const { run, workflow, scheduler, parent } = scope
  const answers = from.stepsAwaitingInput.map((step) => run.journal.answers(step, SIGNAL_KEY))
  if (answers.includes(undefined)) return { type: 'paused', position: from, records: [] }
  const humanInput = answers.at(-1)?.join('\n')
  const position = humanInput === undefined ? from : { ...from, humanInput }
  const ready = scheduler.ready(position.dueNodes)
  if (ready.length === 0) return { type: 'completed', position, records: endRecords(parent, null) }

  const stepCount = position.stepsStarted + ready.length
  const recorded = run.journal.startsIn(parent).slice(position.stepsStarted, stepCount)
  if (recorded.length > 0) {
    const changed = `The workflow "${workflow.name}" has changed since this run began`
    if (ready.some((id, at) => recorded[at]?.nodeId !== id))
      throw new Error(`${changed}, so it cannot go on.`)
    return { type: 'round', position, steps: recorded, records: [] }
  }
  const maxSteps = workflow.maxSteps ?? limits.workflowSteps
  if (stepCount > maxSteps) {
    const error = `The workflow "${workflow.name}" reached its limit of ${plural(maxSteps, 'step')} before the node "${ready[0]}".`
    return failAt(scope, position, error)
  }
  const steps = ready.map((nodeId): RecordOf<'StepStarted'> => {
    const { phaseName = null, phaseIcon = DEFAULT_PHASE_ICON } = scheduler.nodeOf(nodeId)
    const step = run.journal.nextStepNumber()
    return { type: 'StepStarted', step, parent, nodeId, phaseName, phaseIcon }
  })
  return { type: 'round', position, steps, records: steps }
}

/** Merges the updates of a round whose steps have all finished. `last` is not yet in the journal. */
export const transitionAfter = <S>(
  scope: Scope<S>,
  { position, steps }: Round<S>,
  last?: { readonly record: Finish; readonly stateAfter: S },
): Transition<S> => {
  const ran = steps.map(({ nodeId }) => nodeId)
  const finishes = steps.flatMap(({ step }) =>
    step === last?.record.step ? last.record : (scope.run.journal.finishOf(step) ?? []),
  )
  // The only step of a round has already merged its own update.
  const state =
    last && steps.length === 1
      ? E.right(last.stateAfter)
      : scope.scheduler.merge(position.state, ...finishes.map(({ update }) => update))
  if (E.isLeft(state)) {
    const error = `The updates of ${ran.join(', ')} could not be merged: ${state.left}`
    return failAt(scope, position, error)
  }
  const stillDue = position.dueNodes.filter((id) => !ran.includes(id))
  return transitionFrom(scope, {
    state: state.right,
    dueNodes: [...stillDue, ...finishes.flatMap(({ next }) => next)],
    stepsStarted: position.stepsStarted + ran.length,
    humanInput: position.humanInput,
    stepsAwaitingInput: finishes.filter((it) => questionOf(it) !== null).map(({ step }) => step),
  })
}
