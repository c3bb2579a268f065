import type { PhaseData } from '../records/workflow.js'
import type { Call, FactOf } from './fact.js'
import type { RecordOf } from './journal.js'

/** A phase as the facts have it. Its events are in the activity. */
export type Phase = Omit<
  PhaseData,
  'eventCount' | 'todos' | 'events' | 'lastEventId' | 'durationMs'
>

/** A step that has started and not finished. One that failed stays, for a resume. */
export interface OpenStep extends RecordOf<'StepStarted'> {
  readonly startedAt: string
  readonly failed: boolean
  readonly phase: Phase | null
  /** Its calls of `runAgent` and their handoffs, oldest first. */
  readonly calls: readonly { readonly key: string; readonly handoffIndex: number }[]
}

/** A task's latest workflow run. The core keeps its place, and leaves its state to the executor. */
export interface WorkflowRun extends Omit<FactOf<'WorkflowStarted'>, 'type'> {
  /** Its journal is the records after this `seq`. */
  readonly seq: number
  /** `stopped` can be resumed. `over` has completed, or the task has gone on without it. */
  readonly stage: 'live' | 'stopped' | 'over'
  /** Set from its last record until the task settles. */
  readonly ending: RecordOf<'RunEnded'> | null
  readonly steps: readonly OpenStep[]
  /** Calls that a budget is holding back. */
  readonly requests: readonly FactOf<'AgentRequested'>[]
  readonly questions: readonly (RecordOf<'Asked'> & { readonly questionId: string })[]
  /** True when the executor last ended because it could only wait. */
  readonly idle: boolean
  /** Crashes of the server since the run last made progress. */
  readonly crashes: number
}

export interface Executor {
  readonly attempt: number
  /** `stale` is still running, for a run that has been stopped. */
  readonly stage: 'none' | 'running' | 'stale'
}

export const sameCall = (a: Call, b: Call): boolean => a.step === b.step && a.key === b.key
