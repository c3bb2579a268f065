import type { PhaseData } from '@baton/shared'
import { findHandoff } from '../handoffs/queries.js'
import type { Handoff, HandoffsState } from '../handoffs/state.js'
import { pendingMessages } from '../handoffs/user-messages.js'
import type { StepCall } from '../handoffs/values.js'
import type { Stack } from '../stream/stack.js'
import type { AgentRequested, WorkflowStarted } from './facts.js'
import type { RecordOf } from './journal.js'

/** A phase as the facts have it. Its events are in the activity. */
export type Phase = Omit<
  PhaseData,
  'eventCount' | 'todos' | 'events' | 'lastEventId' | 'durationMs'
>

/** A step that has started and not finished. One that failed stays open, so that it can be resumed. */
export interface OpenStep extends RecordOf<'StepStarted'> {
  readonly startedAt: string
  readonly failed: boolean
  readonly phase: Phase | null
  /** Its calls of `runAgent` and their handoffs, oldest first. */
  readonly calls: readonly { readonly key: string; readonly handoffIndex: number }[]
}

/** Which steps of a run are open. The workflow's own state is in its journal, for the executor. */
export interface WorkflowRun extends Omit<WorkflowStarted, 'type'> {
  /** The run's journal is the records after this `seq`. */
  readonly seq: number
  /** A `stopped` run can be resumed. One that is `over` has completed, or was replaced by an agent. */
  readonly stage: 'live' | 'stopped' | 'over'
  /** The journal's last record, from when it is written until the task settles. */
  readonly ending: RecordOf<'RunEnded'> | null
  readonly steps: readonly OpenStep[]
  /** Calls of `runAgent` that the budget is holding back. */
  readonly requests: readonly AgentRequested[]
  readonly questions: readonly (RecordOf<'Asked'> & {
    readonly questionId: string
    readonly seq: number
  })[]
  /** True when a question has been answered since the latest executor began. */
  readonly hasNewAnswer: boolean
  /** True when the executor last ended because it could only wait. */
  readonly idle: boolean
  /** Crashes of the server since the run last made progress. */
  readonly crashes: number
  /** The indexes at which its handoffs and its phases begin. */
  readonly firstHandoff: number
  readonly firstPhase: number
  /** By node, the warning of that node's latest step. */
  readonly nodeWarnings: ReadonlyMap<string, string>
  /** The warnings that still held when it completed. */
  readonly warning: string | null
  /** True once the task has gone on without it: an agent has talked with the user, or there is a new plan. */
  readonly isFollowed: boolean
}

export interface WorkflowsState extends HandoffsState {
  /** The latest run. */
  readonly workflow: WorkflowRun | null
  readonly executor: {
    readonly attempt: number
    /** It is `stopping` while its process outlives a run that has been stopped. */
    readonly stage: 'none' | 'running' | 'stopping'
  }
  /** The phases of steps that are no longer open. */
  readonly pastPhases: Stack<Phase>
  readonly phaseCount: number
}

export const initialWorkflows = {
  workflow: null,
  executor: { attempt: 0, stage: 'none' },
  pastPhases: null,
  phaseCount: 0,
} satisfies Partial<WorkflowsState>

export const liveRun = ({ workflow }: WorkflowsState): WorkflowRun | null =>
  workflow?.stage === 'live' ? workflow : null

/** An agent that is named during a run is there for the messages that wait, and is forgotten with them. */
export const withoutNamedAgent = (task: WorkflowsState): Partial<WorkflowsState> =>
  task.workflow && task.workflow.stage !== 'over' && pendingMessages(task).length === 0
    ? { mainAgent: null }
    : {}

export const findStep = ({ workflow }: WorkflowsState, step: number): OpenStep | null =>
  workflow?.steps.find((it) => it.step === step) ?? null

export const isSameCall = (a: StepCall, b: StepCall): boolean =>
  a.step === b.step && a.key === b.key

/** The handoff that answers a step's call of `runAgent`, once there is one. */
export const handoffForCall = (task: WorkflowsState, { step, key }: StepCall): Handoff | null =>
  findHandoff(task, findStep(task, step)?.calls.find((it) => it.key === key)?.handoffIndex ?? null)

/** A parallel worktree's name on record. The executor's own name for it is unique only in one run. */
export const worktreeNameIn = (run: WorkflowRun, name: string): string => `${run.seq} ${name}`

/** Whether an agent or a workflow is working on the task, or waiting to go on. */
export const hasWorkUnderWay = (task: WorkflowsState): boolean =>
  task.openHandoffs.length > 0 || liveRun(task) !== null || task.executor.stage !== 'none'
