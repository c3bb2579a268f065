import type { Entry, Fact, FactOf } from './fact.js'
import type { JournalRecord } from './journal.js'
import { sameCall, type OpenStep, type Phase, type WorkflowRun } from './run-state.js'
import { push } from './stack.js'
import { findHandoff, type TaskState } from './state.js'

const withRun = (
  state: TaskState,
  change: (run: WorkflowRun) => Partial<WorkflowRun>,
): TaskState =>
  state.workflow ? { ...state, workflow: { ...state.workflow, ...change(state.workflow) } } : state

const withSteps = (state: TaskState, change: (step: OpenStep) => OpenStep): TaskState =>
  withRun(state, ({ steps }) => ({ steps: steps.map(change) }))

const withPhase = (step: OpenStep, change: Partial<Phase>): OpenStep => ({
  ...step,
  phase: step.phase && { ...step.phase, ...change },
})

const onRecord = (state: TaskState, record: JournalRecord, { at, seq }: Entry): TaskState => {
  switch (record.type) {
    case 'StepStarted':
      return withRun(state, ({ steps }) => ({
        steps: [...steps, { ...record, startedAt: at, failed: false, phase: null, calls: [] }],
      }))
    case 'StepFinished': {
      const phase = state.workflow?.steps.find(({ step }) => step === record.step)?.phase
      const closed =
        phase &&
        ({
          ...phase,
          status: 'completed',
          error: null,
          message: record.message,
          completedAt: at,
        } as const)
      const next = withRun(state, ({ steps }) => ({
        crashes: 0,
        steps: steps.filter(({ step }) => step !== record.step),
      }))
      return closed ? { ...next, pastPhases: push(state.pastPhases, closed) } : next
    }
    case 'StepFailed':
      return withSteps(state, (it) =>
        it.step === record.step
          ? withPhase(
              { ...it, failed: true },
              { status: 'error', error: record.error, completedAt: at },
            )
          : it,
      )
    case 'Noted':
      return withRun(state, () => ({ crashes: 0 }))
    case 'Asked':
      return withRun(state, ({ questions }) => ({
        questions: [...questions, { ...record, questionId: `q${seq}` }],
      }))
    case 'Answered':
      return withRun(state, ({ questions }) => ({
        questions: questions.filter((it) => !sameCall(it, record)),
      }))
    case 'RunEnded':
      return withRun(state, () => ({ ending: record }))
    case 'RunBegan':
      return state
  }
}

/** A step that failed had no use for its last reply, or each side's last, so those are asked for again. */
const resumed = (state: TaskState, step: OpenStep): OpenStep => {
  const handoffs = step.calls.map(({ handoffIndex }) => findHandoff(state, handoffIndex))
  const sides = handoffs.map((it) => it?.side ?? null)
  const isLast = (at: number): boolean =>
    at === (sides[at] ? sides.lastIndexOf(sides[at]) : sides.length - 1)
  const kept = step.calls.filter(
    (_, at) => handoffs[at]?.record.outcome === 'finished' && !(step.failed && isLast(at)),
  )
  return withPhase(
    { ...step, failed: false, calls: kept },
    { status: 'running', error: null, completedAt: null },
  )
}

const begun = (
  state: TaskState,
  { type: _, ...fields }: FactOf<'WorkflowStarted'>,
  seq: number,
): TaskState => ({
  ...state,
  entry: null,
  pastPhases: (state.workflow?.steps ?? [])
    .flatMap(({ phase }) => phase ?? [])
    .reduce(push, state.pastPhases),
  workflow: {
    ...fields,
    seq,
    stage: 'live',
    ending: null,
    steps: [],
    requests: [],
    questions: [],
    idle: false,
    crashes: 0,
  },
})

const handoffOpened = (
  state: TaskState,
  { call, phaseIndex, handoffIndex, role }: FactOf<'HandoffOpened'>,
): TaskState => {
  if (role === 'lead' || role === 'planner') return withRun(state, () => ({ stage: 'over' }))
  const next = withSteps(state, (step) => {
    const calls =
      call?.step === step.step
        ? [...step.calls.filter(({ key }) => key !== call.key), { key: call.key, handoffIndex }]
        : step.calls
    return step.phase?.phaseIndex === phaseIndex
      ? withPhase(
          { ...step, calls },
          { handoffIndexes: [...step.phase.handoffIndexes, handoffIndex] },
        )
      : step
  })
  return withRun(next, ({ requests }) => ({
    requests: requests.filter((it) => !call || !sameCall(it.call, call)),
  }))
}

const settled = (state: TaskState, { status }: FactOf<'TaskSettled'>, at: string): TaskState => {
  if (state.workflow?.stage !== 'live') return state
  const error = status.type === 'failed' ? status.message : 'It was stopped.'
  const cut = withSteps(state, (step) =>
    step.failed ? step : withPhase(step, { status: 'error', error, completedAt: at }),
  )
  const executor = {
    ...state.executor,
    stage: state.executor.stage === 'none' ? 'none' : 'stale',
  } as const
  return {
    ...withRun(cut, () => ({
      stage: status.type === 'completed' ? 'over' : 'stopped',
      ending: null,
      requests: [],
    })),
    executor,
  }
}

/** The part of a fact's effect that concerns the task's workflow. */
export const evolveWorkflow = (state: TaskState, entry: Entry): TaskState => {
  const { at, seq } = entry
  const fact: Fact = entry.fact
  switch (fact.type) {
    case 'WorkflowStarted':
      return begun(state, fact, seq)
    case 'WorkflowResumed': {
      const next =
        state.workflow?.stage === 'live' ? state : withSteps(state, (step) => resumed(state, step))
      return withRun(next, () => ({ stage: 'live', idle: false, crashes: 0 }))
    }
    case 'ExecutorStarted':
      return {
        ...withRun(state, () => ({ idle: false })),
        executor: { attempt: fact.attempt, stage: 'running' },
      }
    case 'ExecutorEnded': {
      const change = ({ crashes }: WorkflowRun): Partial<WorkflowRun> => ({
        idle: fact.how === 'idle',
        crashes: crashes + Number(fact.how === 'crashed'),
      })
      return {
        ...(state.executor.stage === 'stale' ? state : withRun(state, change)),
        executor: { ...state.executor, stage: 'none' },
      }
    }
    case 'Journaled':
      return onRecord(state, fact.record, entry)
    case 'PhaseOpened': {
      const open = ({ nodeId, phaseName, phaseIcon, startedAt }: OpenStep): Phase => ({
        ...{
          phaseIndex: fact.phaseIndex,
          nodeId,
          phaseName: phaseName ?? nodeId,
          phaseIcon,
          startedAt,
        },
        ...{ status: 'running', message: null, error: null, completedAt: null, handoffIndexes: [] },
      })
      return {
        ...withSteps(state, (it) => (it.step === fact.step ? { ...it, phase: open(it) } : it)),
        phaseCount: fact.phaseIndex + 1,
      }
    }
    case 'AgentRequested':
      return withRun(state, ({ requests }) => ({ requests: [...requests, fact] }))
    case 'HandoffOpened':
      return handoffOpened(state, fact)
    case 'TurnEnded':
      return fact.ending.type === 'finished' ? withRun(state, () => ({ crashes: 0 })) : state
    case 'TaskSettled':
      return settled(state, fact, at)
    case 'Imported':
      return withRun(
        settled(state, { type: 'TaskSettled', status: { type: 'cancelled' } }, at),
        () => ({ stage: 'over' }),
      )
    default:
      return state
  }
}
