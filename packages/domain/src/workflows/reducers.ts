import type { Status } from '@baton/shared'
import type { HandoffFact, HandoffOpened } from '../handoffs/facts.js'
import { findHandoff, talksToUser } from '../handoffs/queries.js'
import type { PlanningFact } from '../planning/planning.js'
import { push, pushAll } from '../stream/stack.js'
import type { Entry } from '../stream/stream.js'
import type { Reducers } from '../stream/tables.js'
import type { TaskFact } from '../tasks/facts.js'
import { cancelledIf } from '../tasks/state.js'
import type { WorkflowFact } from './facts.js'
import type { JournalRecord } from './journal.js'
import { openPhases } from './phases.js'
import { findStep, hasWorkUnderWay, isSameCall, liveRun, withoutNamedAgent } from './state.js'
import type { OpenStep, Phase, WorkflowRun, WorkflowsState } from './state.js'
import { runWarning, stepWarning, withWarning } from './warnings.js'

type Patch = Partial<WorkflowsState>
type Change<A> = (before: A) => Partial<A>

const updateRun = ({ workflow }: WorkflowsState, change: Change<WorkflowRun>): Patch =>
  workflow ? { workflow: { ...workflow, ...change(workflow) } } : {}

const updateStep = (task: WorkflowsState, step: number, change: Change<OpenStep>): Patch =>
  updateRun(task, ({ steps }) => ({
    steps: steps.map((it) => (it.step === step ? { ...it, ...change(it) } : it)),
  }))

const withPhase = (step: OpenStep, change: Partial<Phase>): OpenStep => ({
  ...step,
  phase: step.phase && { ...step.phase, ...change },
})

const endInError = (step: OpenStep, error: string, at: string): OpenStep =>
  withPhase(step, { status: 'error', error, completedAt: at })

const applyRecord = (task: WorkflowsState, record: JournalRecord, { at, seq }: Entry): Patch => {
  switch (record.type) {
    case 'RunBegan':
      return {}
    case 'StepStarted':
      return updateRun(task, ({ steps }) => ({
        steps: [...steps, { ...record, startedAt: at, failed: false, phase: null, calls: [] }],
      }))
    case 'StepFinished': {
      const finished = findStep(task, record.step)
      if (!finished) return {}
      const { phase } = finished
      const { message } = record
      const warning = stepWarning(task, finished, record.warning)
      const end = { status: 'completed', error: null, message, warning, completedAt: at } as const
      return {
        ...updateRun(task, (run) => ({
          crashes: 0,
          steps: run.steps.filter(({ step }) => step !== record.step),
          nodeWarnings: withWarning(task, run, finished, warning),
        })),
        pastPhases: phase ? push(task.pastPhases, { ...phase, ...end }) : task.pastPhases,
      }
    }
    case 'StepFailed':
      return updateStep(task, record.step, (step) => ({
        ...endInError(step, record.error, at),
        failed: true,
      }))
    case 'Noted':
      return updateRun(task, () => ({ crashes: 0 }))
    case 'Asked':
      return updateRun(task, ({ questions }) => ({
        questions: [...questions, { ...record, seq, questionId: `q${seq}` }],
      }))
    case 'Answered':
      return updateRun(task, ({ questions }) => ({
        questions: questions.filter((it) => !isSameCall(it, record)),
        hasNewAnswer: true,
      }))
    case 'RunEnded':
      return updateRun(task, () => ({ ending: record }))
  }
}

/**
 * A resumed step runs again, and gets the replies that agents had already given it. If the step
 * failed, its last reply may have been the cause, so that agent is asked again. With parallel
 * worktrees, that holds for the last reply in each of them.
 */
const resumeStep = (task: WorkflowsState, step: OpenStep): OpenStep => {
  const handoffs = step.calls.map(({ handoffIndex }) => findHandoff(task, handoffIndex))
  const worktrees = handoffs.map((handoff) => handoff?.worktree ?? null)
  const isLast = (index: number): boolean =>
    index === (worktrees[index] ? worktrees.lastIndexOf(worktrees[index]) : worktrees.length - 1)
  const calls = step.calls.filter(
    (_, index) => handoffs[index]?.record.outcome === 'finished' && !(step.failed && isLast(index)),
  )
  const running = { status: 'running', error: null, completedAt: null } as const
  return withPhase({ ...step, failed: false, calls }, running)
}

const addHandoff = (step: OpenStep, fact: HandoffOpened): OpenStep => {
  const { call, phaseIndex, handoffIndex } = fact
  if (step.phase?.phaseIndex !== phaseIndex) return step
  const calls =
    call?.step === step.step
      ? [...step.calls.filter(({ key }) => key !== call.key), { key: call.key, handoffIndex }]
      : step.calls
  const handoffIndexes = [...step.phase.handoffIndexes, handoffIndex]
  return withPhase({ ...step, calls }, { handoffIndexes })
}

/** Ends the phases that a live run still has open. */
const stopRun = (run: WorkflowRun, error: string, at: string): Partial<WorkflowRun> => ({
  ending: null,
  requests: [],
  steps: run.steps.map((step) => (step.failed ? step : endInError(step, error, at))),
})

const STOPPED = 'It was stopped.'

/** A run's error is that of its failed step, if it has one, and so says nothing of the others. */
const causeOfStop = ({ steps }: WorkflowRun, status: Status): string => {
  if (status.type !== 'failed') return STOPPED
  return steps.some(({ failed }) => failed)
    ? 'It was stopped, because another step failed.'
    : status.message
}

export const workflowReducers: Reducers<
  WorkflowsState,
  WorkflowFact,
  TaskFact | HandoffFact | PlanningFact
> = {
  WorkflowStarted: (task, { type: _, ...fields }, { seq }) => ({
    mainAgent: null,
    workflowPrompt: fields.briefed ? null : fields.prompt,
    pastPhases: pushAll(task.pastPhases, openPhases(task)),
    workflow: {
      ...fields,
      seq,
      stage: 'live',
      ending: null,
      steps: [],
      requests: [],
      questions: [],
      hasNewAnswer: false,
      idle: false,
      crashes: 0,
      firstHandoff: task.handoffCount,
      firstPhase: task.phaseCount,
      nodeWarnings: new Map(),
      warning: null,
      isFollowed: false,
    },
  }),

  WorkflowResumed: (task) =>
    updateRun(task, ({ stage, steps }) => ({
      steps: stage === 'live' ? steps : steps.map((step) => resumeStep(task, step)),
      stage: 'live',
      isFollowed: false,
      idle: false,
      crashes: 0,
    })),

  ExecutorStarted: (task, { attempt }) => ({
    ...updateRun(task, () => ({ idle: false, hasNewAnswer: false })),
    executor: { attempt, stage: 'running' },
    worktreeFreed: false,
  }),

  ExecutorEnded: (task, { how }) => ({
    ...(task.executor.stage !== 'stopping' &&
      updateRun(task, ({ crashes }) => ({
        idle: how === 'idle',
        crashes: crashes + Number(how === 'crashed'),
      }))),
    executor: { ...task.executor, stage: 'none' },
    checkedSnapshot: null,
  }),

  Journaled: (task, { record }, entry) => applyRecord(task, record, entry),

  PhaseOpened: (task, { step, phaseIndex }) => ({
    ...updateStep(task, step, (it) => ({
      phase: {
        phaseIndex,
        nodeId: it.nodeId,
        phaseName: it.phaseName ?? it.nodeId,
        phaseIcon: it.phaseIcon,
        startedAt: it.startedAt,
        status: 'running',
        message: null,
        error: null,
        warning: null,
        completedAt: null,
        handoffIndexes: [],
      },
    })),
    phaseCount: phaseIndex + 1,
  }),

  AgentRequested: (task, fact) =>
    updateRun(task, ({ requests }) => ({ requests: [...requests, fact] })),

  HandoffOpened: (task, fact) =>
    updateRun(task, ({ steps, requests }) => {
      if (talksToUser(fact.role)) return { stage: 'over', isFollowed: true }
      const unanswered = requests.filter(({ call }) => !fact.call || !isSameCall(call, fact.call))
      return { steps: steps.map((step) => addHandoff(step, fact)), requests: unanswered }
    }),

  PlanSet: (task) => updateRun(task, () => ({ isFollowed: true })),

  TurnEnded: (task, { ending }) =>
    ending.type === 'finished' ? updateRun(task, () => ({ crashes: 0 })) : {},

  TaskSettled: (task, { status }, { at }) => {
    if (!liveRun(task)) return {}
    const { attempt, stage } = task.executor
    return {
      ...updateRun(task, (run) => ({
        ...stopRun(run, causeOfStop(run, status), at),
        warning: status.type === 'completed' ? runWarning(run) : null,
        stage: status.type === 'completed' ? 'over' : 'stopped',
      })),
      ...withoutNamedAgent(task),
      executor: { attempt, stage: stage === 'none' ? 'none' : 'stopping' },
    }
  },

  Imported: (task, _, { at }) => ({
    ...cancelledIf(hasWorkUnderWay(task)),
    ...updateRun(task, (run) => ({
      ...(run.stage === 'live' && stopRun(run, STOPPED, at)),
      stage: 'over',
    })),
    executor: { ...task.executor, stage: 'none' },
  }),
}
