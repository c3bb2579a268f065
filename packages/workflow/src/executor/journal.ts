import type { JournalRecord, RecordOf, WorktreeResult } from '@baton/domain/workflow-protocol'
import type { AgentReply, AgentRequest, EmittedEvent } from '../definition/types.js'

/** How a step reaches the world, apart from the journal. `worktree` is null for the task's own. */
export interface Ports {
  readonly emit: (step: number, event: EmittedEvent) => void
  /** Gives the same handoff whenever the same step asks with the same key. */
  readonly runAgent: (
    step: number,
    key: string,
    request: AgentRequest,
    worktree: string | null,
  ) => Promise<AgentReply>
  /** Creates one from its parent's files, snapshots it, or merges it back. Safe to repeat. */
  readonly parallelWorktree: (
    action: 'open' | 'keep' | 'merge',
    worktree: string,
    parent: string | null,
  ) => Promise<WorktreeResult>
}

/** A run's records, indexed. `parent` is the step that runs a subgraph, or null at the top level. */
export interface Journal {
  /** Stores the records in one transaction, and resolves once they are durable. */
  readonly commit: (records: readonly JournalRecord[]) => Promise<void>
  readonly nextStepNumber: () => number
  readonly beginOf: (parent: number | null) => RecordOf<'RunBegan'> | undefined
  /** In the order in which the steps were started. */
  readonly startsIn: (parent: number | null) => readonly RecordOf<'StepStarted'>[]
  readonly finishOf: (step: number) => RecordOf<'StepFinished'> | undefined
  readonly note: (step: number, key: string) => RecordOf<'Noted'> | undefined
  readonly answers: (step: number, key: string) => readonly string[] | undefined
  readonly unanswered: () => readonly RecordOf<'Asked'>[]
}

/** The note that counts a step's failed attempts. Keys from `once` end in a slash, so none clashes. */
export const ATTEMPTS_KEY = 'tries'

/** The key of the question that a `human_input_required` signal asks. */
export const SIGNAL_KEY = 'signal'

export const openJournal = (past: readonly JournalRecord[], commit: Journal['commit']): Journal => {
  const begins = new Map<number | null, RecordOf<'RunBegan'>>()
  const starts = new Map<number | null, RecordOf<'StepStarted'>[]>()
  const finishes = new Map<number, RecordOf<'StepFinished'>>()
  const notes = new Map<string, RecordOf<'Noted'>>()
  const answers = new Map<string, readonly string[]>()
  const unanswered = new Map<string, RecordOf<'Asked'>>()
  let stepCount = 0

  const index = (record: JournalRecord): unknown => {
    switch (record.type) {
      case 'RunBegan':
        return begins.set(record.parent, record)
      case 'StepStarted':
        stepCount = Math.max(stepCount, record.step + 1)
        return starts.get(record.parent)?.push(record) ?? starts.set(record.parent, [record])
      case 'StepFinished':
        return finishes.set(record.step, record)
      case 'StepFailed':
        // If the user resumes the step, it gets all its attempts again.
        return notes.delete(`${record.step} ${ATTEMPTS_KEY}`)
      case 'Noted':
        return notes.set(`${record.step} ${record.key}`, record)
      case 'Asked':
        return unanswered.set(`${record.step} ${record.key}`, record)
      case 'Answered':
        unanswered.delete(`${record.step} ${record.key}`)
        return answers.set(`${record.step} ${record.key}`, record.answers)
      default:
        return null
    }
  }
  past.forEach(index)

  return {
    commit: async (records) => {
      if (records.length > 0) await commit(records)
      records.forEach(index)
    },
    nextStepNumber: () => stepCount++,
    beginOf: (parent) => begins.get(parent),
    startsIn: (parent) => starts.get(parent) ?? [],
    finishOf: (step) => finishes.get(step),
    note: (step, key) => notes.get(`${step} ${key}`),
    answers: (step, key) => answers.get(`${step} ${key}`),
    unanswered: () => [...unanswered.values()],
  }
}
