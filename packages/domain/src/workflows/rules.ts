// What the executor may report. Each command names the executor's attempt, and an old one is refused.
import * as E from 'fp-ts/lib/Either.js'
import { fitsProgram } from '../handoffs/checks.js'
import type { OfType } from '../stream/facts.js'
import { refuse, unlessRefused, type Decision } from '../stream/refusal.js'
import { needsExecutor } from './advance.js'
import type { AgentRequested, WorkflowFact } from './facts.js'
import type { JournalRecord } from './journal.js'
import { findStep, isSameCall, liveRun } from './state.js'
import type { OpenStep, WorkflowRun, WorkflowsState } from './state.js'

export interface FromExecutor {
  readonly executor: number
}

type AgentRequest = Omit<AgentRequested, 'type'>
type End = Pick<OfType<WorkflowFact, 'ExecutorEnded'>, 'how'> & { error: string | null }

const runIsOver = refuse('conflict', 'That run is over.')

const fromRunningExecutor =
  <Fields>(rule: (task: WorkflowsState, command: Fields) => Decision<WorkflowFact>) =>
  (task: WorkflowsState, command: FromExecutor & Fields): Decision<WorkflowFact> => {
    const { attempt, stage } = task.executor
    const isCurrent = command.executor === attempt && stage === 'running' && liveRun(task)
    return isCurrent ? rule(task, command) : runIsOver
  }

const openPhaseIfNone = (task: WorkflowsState, step: OpenStep | null): readonly WorkflowFact[] =>
  step && !step.phase ? [{ type: 'PhaseOpened', step: step.step, phaseIndex: task.phaseCount }] : []

/** A node with a phase name gets its phase when it starts. One without gets it only if it fails or warns. */
const journal = (task: WorkflowsState, records: readonly JournalRecord[]): WorkflowFact[] => {
  let nextPhaseIndex = task.phaseCount
  return records.flatMap((record): readonly WorkflowFact[] => {
    const journaled = { type: 'Journaled', record, phaseIndex: null } as const
    if (record.type === 'StepStarted' && record.phaseName !== null)
      return [journaled, { type: 'PhaseOpened', step: record.step, phaseIndex: nextPhaseIndex++ }]
    if (record.type !== 'StepFinished' && record.type !== 'StepFailed') return [journaled]
    const step = findStep(task, record.step)
    if ((record.type === 'StepFinished' && !record.warning) || step?.phase !== null)
      return [{ ...journaled, phaseIndex: step?.phase?.phaseIndex ?? null }]
    const opened = { type: 'PhaseOpened', step: record.step, phaseIndex: nextPhaseIndex++ } as const
    return [opened, { ...journaled, phaseIndex: opened.phaseIndex }]
  })
}

/** The records that the executor could not write, because the workflow's code brought it down. */
const failRun = (run: WorkflowRun, cause: string): readonly JournalRecord[] => {
  const running = run.steps.filter(({ failed }) => !failed)
  const nodes = running.map(({ nodeId }) => `"${nodeId}"`).join(', ')
  const error = `The workflow "${run.name}" stopped${nodes && ` in the node ${nodes}`}: ${cause}`
  return [
    ...running.map(({ step }) => ({ type: 'StepFailed', step, error }) as const),
    { type: 'RunEnded', error },
  ]
}

export const workflowRules = {
  BeginExecutor: (task: WorkflowsState, { executor }: FromExecutor): Decision<WorkflowFact> =>
    needsExecutor(task) && executor === task.executor.attempt + 1
      ? E.right([{ type: 'ExecutorStarted', attempt: executor }])
      : runIsOver,

  Journal: fromRunningExecutor((task, { records }: { records: readonly JournalRecord[] }) =>
    E.right(journal(task, records)),
  ),

  /** A step has something to show, so it needs a phase even if its node has no name for one. */
  OpenPhase: fromRunningExecutor((task, { step }: { step: number }) =>
    E.right(openPhaseIfNone(task, findStep(task, step))),
  ),

  /** A step that runs again repeats its calls, and each is recorded only once. */
  RequestAgent: fromRunningExecutor((task, { request }: { request: AgentRequest }) => {
    const { call, agent, prompt } = request
    const step = findStep(task, call.step)
    if (!step) return refuse('conflict', 'Its step has already finished.')
    const isKnown =
      step.calls.some(({ key }) => key === call.key) ||
      task.workflow?.requests.some((it) => isSameCall(it.call, call))
    if (isKnown) return E.right([])
    const facts = [...openPhaseIfNone(task, step), { type: 'AgentRequested', ...request } as const]
    return unlessRefused([fitsProgram('The prompt', prompt, agent)], ...facts)
  }),

  EndExecutor: (task: WorkflowsState, command: FromExecutor & End): Decision<WorkflowFact> => {
    const { attempt, stage } = task.executor
    if (command.executor !== attempt || stage === 'none') return runIsOver
    const run = stage === 'running' ? liveRun(task) : null
    return E.right([
      ...(run && command.error !== null ? journal(task, failRun(run, command.error)) : []),
      { type: 'ExecutorEnded', how: command.how },
    ])
  },
}
