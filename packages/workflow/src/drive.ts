// The executor: replays a run's journal, then runs its rounds.
import {
  DEFAULT_PHASE_ICON,
  messageOf,
  type JournalRecord,
  type RecordOf,
} from '@baton/shared/internal'
import * as E from 'fp-ts/lib/Either.js'
import { openLedger } from './ledger.js'
import { afterRound, firstPlace, nextMove, questionOf, runEnded, SIGNAL_KEY } from './rounds.js'
import type { Course, Move, Place } from './rounds.js'
import type { Run } from './context.js'
import { runSteps, type StepOutcome } from './run-step.js'
import { scheduleOf } from './scheduler.js'
import type { StepResult, Workflow } from './types.js'
import { asTheyCome } from './arrivals.js'

type Round<S> = Extract<Move<S>, { type: 'round' }>
type Details<S> = Pick<StepResult<S>, 'state' | 'status'> & Partial<StepResult<S>>

const resultFor = <S extends object>(
  run: Run,
  { schedule }: Course<S>,
  nodeId: string,
  details: Details<S>,
): StepResult<S> => {
  const { phaseName, phaseIcon = phaseName && DEFAULT_PHASE_ICON } = schedule.nodeOf(nodeId)
  // Object.assign is several times quicker than a spread here, and this runs at every step.
  return Object.assign(
    { runId: run.id, nodeId, result: {} },
    phaseName ? { phaseName } : null,
    phaseIcon ? { phaseIcon } : null,
    details,
  )
}

const detailsOf = <S>({ ledger }: Run, move: Move<S>): Details<S> => {
  const { state } = move.place
  if (move.type === 'failed') return { state, status: 'failed', error: move.error }
  if (move.type === 'paused')
    return { state, status: 'paused', questions: ledger.unanswered()[0]?.questions }
  return { state, status: move.type === 'round' ? 'running' : 'completed' }
}

const recordsOf = <S>(outcome: StepOutcome<S>): readonly JournalRecord[] => {
  const { step } = outcome.job
  if (outcome.type === 'paused') return []
  if (outcome.type === 'failed') return [{ type: 'StepFailed', step, error: outcome.error }]
  const question = questionOf(outcome.record)
  return question === null
    ? [outcome.record]
    : [outcome.record, { type: 'Asked', step, key: SIGNAL_KEY, questions: [question] }]
}

const finishesOf = <S>(
  run: Run,
  { steps }: Round<S>,
  latest?: RecordOf<'StepFinished'>,
): readonly RecordOf<'StepFinished'>[] =>
  steps.flatMap(({ step }) => (step === latest?.step ? latest : (run.ledger.finish(step) ?? [])))

/** What follows a round whose last step has ended. A failure counts before a pause. */
const conclude = <S extends object>(
  run: Run,
  course: Course<S>,
  round: Round<S>,
  outcomes: readonly StepOutcome<S>[],
): Move<S> => {
  const { place, steps } = round
  const failed = (error: string): Move<S> => ({
    type: 'failed',
    place,
    error,
    records: runEnded(course, error),
  })
  const [failure] = outcomes
    .filter((it) => it.type === 'failed')
    .sort((a, b) => a.job.step - b.job.step)
  if (failure) return failed(failure.error)
  if (outcomes.some(({ type }) => type === 'paused')) return { type: 'paused', place, records: [] }
  const last = outcomes.findLast((it) => it.type === 'finished')
  const ran = steps.map(({ nodeId }) => nodeId)
  const known = steps.length === 1 ? last?.stateAfter : undefined
  const next = E.tryCatch(
    (): Place<S> => afterRound(course, place, ran, finishesOf(run, round, last?.record), known),
    messageOf,
  )
  return E.isLeft(next)
    ? failed(`The updates of ${ran.join(', ')} could not be merged: ${next.left}`)
    : nextMove(course, next.right)
}

/** Commits each step as it ends, and the last one together with what follows. Null on an abort. */
async function* playRound<S extends object>(
  run: Run,
  course: Course<S>,
  round: Round<S>,
): AsyncGenerator<StepResult<S>, Move<S> | null> {
  const { state, humanInput } = round.place
  const jobs = round.steps
    .filter(({ step }) => !run.ledger.finish(step))
    .map(({ step, nodeId }) => ({ step, nodeId, state, humanInput }))
  const { parallel = false } = course.workflow
  const worksApart = ({ nodeId }: { nodeId: string }): boolean =>
    round.steps.length > 1 && (typeof parallel === 'boolean' ? parallel : parallel.includes(nodeId))
  const next = asTheyCome(
    run.signal.aborted ? [] : runSteps(run, course.schedule, jobs, worksApart),
    run.signal,
  )
  const outcomes: StepOutcome<S>[] = []
  for (;;) {
    const outcome = await next()
    if (!outcome) {
      const open = jobs.find((job) => !outcomes.some((it) => it.job === job))
      yield resultFor(run, course, open?.nodeId ?? '', { state, status: 'cancelled' })
      return null
    }
    outcomes.push(outcome)
    const move = outcomes.length === jobs.length ? conclude(run, course, round, outcomes) : null
    await run.ledger.commit([...recordsOf(outcome), ...(move?.records ?? [])])
    // A failure or a pause is told last, under the name of the node that it is about.
    const cause =
      move &&
      outcomes.find(
        (it) =>
          it.type === move.type &&
          (it.type !== 'failed' || move.type !== 'failed' || it.error === move.error),
      )
    if (outcome.type === 'finished') {
      const { result, record, stateAfter } = outcome
      const details: Details<S> =
        move && !cause ? detailsOf(run, move) : { state: stateAfter, status: 'running' }
      const told = record.message === null ? { result } : { result, phaseMessage: record.message }
      yield Object.assign(resultFor(run, course, outcome.job.nodeId, details), told)
    }
    if (move && cause) yield resultFor(run, course, cause.job.nodeId, detailsOf(run, move))
    if (move) return move
  }
}

async function* driveScope<S extends object>(
  run: Run,
  workflow: Workflow<S>,
  initial: S,
  parent: number | null,
): AsyncGenerator<StepResult<S>> {
  const { ledger } = run
  const course = { workflow, schedule: scheduleOf(workflow), ledger, parent }
  const began = ledger.beginning(parent)
  // The journal holds the state that this same workflow began with.
  const first = firstPlace(course, began ? (began.state as S) : initial)
  const opening: readonly JournalRecord[] = began
    ? []
    : [{ type: 'RunBegan', parent, state: Object.fromEntries(Object.entries(first.state)) }]

  let move: Move<S> | null = nextMove(course, first)
  let lastNode = first.due[0] ?? ''
  while (move.type === 'round' && move.steps.every(({ step }) => ledger.finish(step))) {
    lastNode = move.steps.at(-1)?.nodeId ?? lastNode
    move = conclude(run, course, move, [])
  }
  await ledger.commit([...opening, ...move.records])
  if (move.type !== 'round') yield resultFor(run, course, lastNode, detailsOf(run, move))
  while (move?.type === 'round') move = yield* playRound(run, course, move)
}

export interface Setting<S> extends Omit<
  Run,
  'ledger' | 'nest' | 'outerTries' | 'side' | 'resolver'
> {
  readonly past: readonly JournalRecord[]
  readonly initialState: S
}

/** Runs a workflow from where its journal ends. Its last result has a status other than `running`. */
export const drive = <S extends object>(
  workflow: Workflow<S>,
  setting: Setting<S>,
): AsyncGenerator<StepResult<S>> => {
  const run: Run = {
    ...setting,
    ledger: openLedger(setting.past, setting.ports.commit),
    outerTries: '',
    side: null,
    resolver: workflow.resolver,
    nest: async (inner, state, parent, within) => {
      for await (const step of driveScope(
        { ...within, resolver: inner.resolver ?? within.resolver },
        inner,
        state,
        parent,
      )) {
        if (step.status === 'completed') return { state: step.state }
        if (step.status === 'paused') return { questions: step.questions ?? [] }
        if (step.status !== 'running') throw new Error(step.error ?? 'It was cancelled.')
      }
      throw new Error(`The workflow "${inner.name}" stopped without a result.`)
    },
  }
  return driveScope(run, workflow, setting.initialState, null)
}
