// What the process that runs a workflow may tell the core.
import { liveRun, sameCall } from '@baton/shared/internal'
import type { Fact, JournalRecord, OpenStep, TaskState, WorkflowRun } from '@baton/shared/internal'
import * as E from 'fp-ts/lib/Either.js'
import { refuse, type CommandOf, type Decision, type ExecutorCommand } from './command.js'
import { fitsProgram, given } from './guards.js'
import { executorDue } from './workflow.js'

const stale = refuse('conflict', 'That run is over.')

const stepOf = (run: WorkflowRun, step: number): OpenStep | undefined =>
  run.steps.find((it) => it.step === step)

/** An unnamed node gets a phase only once it has something to show. */
const phaseFor = (state: TaskState, step: OpenStep | undefined): readonly Fact[] =>
  step && !step.phase
    ? [{ type: 'PhaseOpened', step: step.step, phaseIndex: state.phaseCount }]
    : []

const journaled = (
  state: TaskState,
  run: WorkflowRun,
  records: readonly JournalRecord[],
): readonly Fact[] => {
  let phaseCount = state.phaseCount
  return records.flatMap((record): readonly Fact[] => {
    const open =
      record.type === 'StepFinished' || record.type === 'StepFailed'
        ? stepOf(run, record.step)
        : undefined
    const opens =
      record.type === 'StepStarted'
        ? record.phaseName !== null
        : record.type === 'StepFailed' && open?.phase === null
    if (!opens || !('step' in record))
      return [{ type: 'Journaled', record, phaseIndex: open?.phase?.phaseIndex ?? null }]
    const phase = { type: 'PhaseOpened', step: record.step, phaseIndex: phaseCount++ } as const
    return record.type === 'StepStarted'
      ? [{ type: 'Journaled', record, phaseIndex: null }, phase]
      : [phase, { type: 'Journaled', record, phaseIndex: phase.phaseIndex }]
  })
}

const requestAgent = (
  state: TaskState,
  run: WorkflowRun,
  { request }: CommandOf<'RequestAgent'>,
): Decision => {
  const { call, agent, prompt } = request
  const step = stepOf(run, call.step)
  if (!step) return refuse('conflict', 'Its step has already finished.')
  const isKnown =
    step.calls.some(({ key }) => key === call.key) ||
    run.requests.some((it) => sameCall(it.call, call))
  return isKnown
    ? E.right([])
    : given([fitsProgram('The prompt', prompt, agent)], () =>
        E.right([...phaseFor(state, step), { type: 'AgentRequested', ...request }]),
      )
}

const died = (state: TaskState, run: WorkflowRun, cause: string): readonly Fact[] => {
  const open = run.steps.filter(({ failed }) => !failed)
  const nodes = open.map(({ nodeId }) => `"${nodeId}"`).join(', ')
  const error = `The workflow "${run.name}" stopped${nodes && ` in the node ${nodes}`}: ${cause}`
  return journaled(state, run, [
    ...open.map(({ step }) => ({ type: 'StepFailed', step, error }) as const),
    { type: 'RunEnded', error },
  ])
}

export const decideForExecutor = (state: TaskState, command: ExecutorCommand): Decision => {
  const { attempt, stage } = state.executor
  if (command.type === 'BeginExecutor')
    return executorDue(state) && command.executor === attempt + 1
      ? E.right([{ type: 'ExecutorStarted', attempt: attempt + 1 }])
      : stale
  if (command.executor !== attempt || stage === 'none') return stale
  const run = stage === 'running' ? liveRun(state) : null
  if (command.type === 'EndExecutor')
    return E.right([
      ...(run && command.error !== null ? died(state, run, command.error) : []),
      { type: 'ExecutorEnded', how: command.how },
    ])
  if (!run) return stale
  switch (command.type) {
    case 'Journal':
      return E.right(journaled(state, run, command.records))
    case 'OpenPhase':
      return E.right(phaseFor(state, stepOf(run, command.step)))
    case 'RequestAgent':
      return requestAgent(state, run, command)
  }
}
