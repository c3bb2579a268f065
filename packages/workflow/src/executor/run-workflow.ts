// The executor's loop: replays a run's journal, then runs the remaining rounds.
import type { JournalRecord } from '@baton/domain/workflow-protocol'
import { DEFAULT_PHASE_ICON } from '@baton/shared/internal'
import { frozenJson } from '../definition/json.js'
import type { StepResult, Workflow } from '../definition/types.js'
import { inCompletionOrder } from './completion-order.js'
import type { Run, RunOptions, StepInput } from './context.js'
import { SIGNAL_KEY } from './journal.js'
import { failAt, questionOf, transitionAfter, transitionFrom } from './rounds.js'
import type { Round, Scope, Transition } from './rounds.js'
import { startSteps, type StepOutcome } from './run-step.js'
import { createScheduler } from './scheduler.js'

type Details<S> = Pick<StepResult<S>, 'state' | 'status'> & Partial<StepResult<S>>

const stepResult = <S>(scope: Scope<S>, nodeId: string, details: Details<S>): StepResult<S> => {
  const { phaseName, phaseIcon = phaseName && DEFAULT_PHASE_ICON } = scope.scheduler.nodeOf(nodeId)
  // Object.assign is several times quicker than a spread here, and this runs at every step.
  return Object.assign(
    { runId: scope.run.id, nodeId, result: {} },
    phaseName ? { phaseName } : null,
    phaseIcon ? { phaseIcon } : null,
    details,
  )
}

const detailsOf = <S>({ journal }: Run, next: Transition<S>): Details<S> => {
  const { state } = next.position
  if (next.type === 'failed') return { state, status: 'failed', error: next.error }
  if (next.type === 'paused')
    return { state, status: 'paused', questions: journal.unanswered()[0]?.questions }
  return { state, status: next.type === 'round' ? 'running' : 'completed' }
}

const recordsOf = <S>(outcome: StepOutcome<S>): readonly JournalRecord[] => {
  const { step } = outcome.input
  if (outcome.type === 'paused') return []
  if (outcome.type === 'failed') return [{ type: 'StepFailed', step, error: outcome.error }]
  const question = questionOf(outcome.record)
  return question === null
    ? [outcome.record]
    : [outcome.record, { type: 'Asked', step, key: SIGNAL_KEY, questions: [question], options: [] }]
}

/** What follows a round, and the node that stopped the run if one did. A failure outranks a pause. */
const endRound = <S>(
  scope: Scope<S>,
  round: Round<S>,
  outcomes: readonly StepOutcome<S>[],
): { readonly next: Transition<S>; readonly stoppedBy?: StepInput<S> } => {
  const { position } = round
  const failures = outcomes.filter((it) => it.type === 'failed')
  const [failure] = failures.sort((a, b) => a.input.step - b.input.step)
  if (failure) return { next: failAt(scope, position, failure.error), stoppedBy: failure.input }
  const pause = outcomes.find(({ type }) => type === 'paused')
  if (pause) return { next: { type: 'paused', position, records: [] }, stoppedBy: pause.input }
  const last = outcomes.findLast((it) => it.type === 'finished')
  return { next: transitionAfter(scope, round, last) }
}

/** Commits each step as it ends, the last one together with what follows. Null after an abort. */
async function* runRound<S>(
  scope: Scope<S>,
  round: Round<S>,
): AsyncGenerator<StepResult<S>, Transition<S> | null> {
  const { run } = scope
  const { state, humanInput } = round.position
  const inputs = round.steps
    .filter(({ step }) => !run.journal.finishOf(step))
    .map(({ step, nodeId }) => ({ step, nodeId, state, humanInput }))
  const running = run.signal.aborted ? [] : startSteps(scope, inputs, round.steps.length)
  const nextOutcome = inCompletionOrder(running, run.signal)
  const outcomes: StepOutcome<S>[] = []
  for (let outcome = await nextOutcome(); outcome; outcome = await nextOutcome()) {
    outcomes.push(outcome)
    const end = outcomes.length === inputs.length ? endRound(scope, round, outcomes) : null
    await run.journal.commit([...recordsOf(outcome), ...(end?.next.records ?? [])])
    if (outcome.type === 'finished') {
      const { input, result, record, stateAfter } = outcome
      const details: Details<S> =
        end && !end.stoppedBy ? detailsOf(run, end.next) : { state: stateAfter, status: 'running' }
      const own = record.message === null ? { result } : { result, phaseMessage: record.message }
      yield Object.assign(stepResult(scope, input.nodeId, details), own)
    }
    // A failure or a pause is yielded last, under the id of the node that caused it.
    if (end?.stoppedBy) yield stepResult(scope, end.stoppedBy.nodeId, detailsOf(run, end.next))
    if (end) return end.next
  }
  const unfinished = inputs.find((input) => !outcomes.some((it) => it.input === input))
  yield stepResult(scope, unfinished?.nodeId ?? '', { state, status: 'cancelled' })
  return null
}

async function* runScope<S extends object>(
  outer: Run,
  workflow: Workflow<S>,
  initialState: S,
  parent: number | null,
): AsyncGenerator<StepResult<S>> {
  const run = { ...outer, resolver: workflow.resolver ?? outer.resolver }
  const scope = { run, workflow, scheduler: createScheduler(workflow), parent }
  const began = run.journal.beginOf(parent)
  // The cast is safe: this same workflow wrote the record.
  const state = frozenJson(began ? (began.state as S) : initialState, 'initialState')
  const dueNodes = workflow.nodes.slice(0, 1).map(({ id }) => id)
  const first = { state, dueNodes, stepsStarted: 0, humanInput: null, stepsAwaitingInput: [] }
  const beginRecords: readonly JournalRecord[] = began
    ? []
    : [{ type: 'RunBegan', parent, state: Object.fromEntries(Object.entries(state)) }]

  let next: Transition<S> | null = transitionFrom(scope, first)
  let lastNodeId = dueNodes[0] ?? ''
  while (next.type === 'round' && next.steps.every(({ step }) => run.journal.finishOf(step))) {
    lastNodeId = next.steps.at(-1)?.nodeId ?? lastNodeId
    next = transitionAfter(scope, next)
  }
  await run.journal.commit([...beginRecords, ...next.records])
  if (next.type !== 'round') yield stepResult(scope, lastNodeId, detailsOf(run, next))
  while (next?.type === 'round') next = yield* runRound(scope, next)
}

/** Runs a workflow from where its journal ends. Its last result has a status other than `running`. */
export const runWorkflow = <S extends object>(
  workflow: Workflow<S>,
  initialState: S,
  options: RunOptions,
): AsyncGenerator<StepResult<S>> => {
  const run = { ...options, runScope, outerAttempts: '', worktree: null }
  return runScope(run, workflow, initialState, null)
}
