import type { JournalRecord, RecordOf, SideResult } from '@baton/shared/internal'
import type { AgentReply, AgentRequest, EmittedEvent } from './types.js'

/** How an executor reaches the world. */
export interface Ports {
  /** Resolves once the records are durable, all together. */
  readonly commit: (records: readonly JournalRecord[]) => Promise<void>
  readonly emit: (step: number, event: EmittedEvent) => void
  /** Gives the same handoff whenever the same step asks with the same key. */
  readonly runAgent: (
    step: number,
    key: string,
    request: AgentRequest,
    side: string | null,
  ) => Promise<AgentReply>
  /** Opens a worktree from its parent's files, keeps its files, or merges it back. Each may be repeated. */
  readonly side: (
    action: 'open' | 'keep' | 'merge',
    side: string,
    parent: string | null,
  ) => Promise<SideResult>
}

/** A run's journal, indexed. */
export interface Ledger {
  readonly commit: Ports['commit']
  readonly newStep: () => number
  readonly beginning: (parent: number | null) => RecordOf<'RunBegan'> | undefined
  /** The steps of the workflow or of one subgraph, in the order in which they were started. */
  readonly startsIn: (parent: number | null) => readonly RecordOf<'StepStarted'>[]
  readonly finish: (step: number) => RecordOf<'StepFinished'> | undefined
  readonly note: (step: number, key: string) => RecordOf<'Noted'> | undefined
  readonly answers: (step: number, key: string) => readonly string[] | undefined
  readonly unanswered: () => readonly RecordOf<'Asked'>[]
}

/** The note of how many tries of a step have failed. The keys of `once` all end with a slash. */
export const TRIES_KEY = 'tries'

export const openLedger = (past: readonly JournalRecord[], commit: Ports['commit']): Ledger => {
  const beginnings = new Map<number | null, RecordOf<'RunBegan'>>()
  const starts = new Map<number | null, RecordOf<'StepStarted'>[]>()
  const finishes = new Map<number, RecordOf<'StepFinished'>>()
  const notes = new Map<string, RecordOf<'Noted'>>()
  const answers = new Map<string, readonly string[]>()
  const asked = new Map<string, RecordOf<'Asked'>>()
  let steps = 0

  const index = (record: JournalRecord): unknown => {
    switch (record.type) {
      case 'RunBegan':
        return beginnings.set(record.parent, record)
      case 'StepStarted':
        steps = Math.max(steps, record.step + 1)
        return starts.get(record.parent)?.push(record) ?? starts.set(record.parent, [record])
      case 'StepFinished':
        return finishes.set(record.step, record)
      case 'StepFailed':
        // A resumed step has all its tries again.
        return notes.delete(`${record.step} ${TRIES_KEY}`)
      case 'Noted':
        return notes.set(`${record.step} ${record.key}`, record)
      case 'Asked':
        return asked.set(`${record.step} ${record.key}`, record)
      case 'Answered':
        asked.delete(`${record.step} ${record.key}`)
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
    newStep: () => steps++,
    beginning: (parent) => beginnings.get(parent),
    startsIn: (parent) => starts.get(parent) ?? [],
    finish: (step) => finishes.get(step),
    note: (step, key) => notes.get(`${step} ${key}`),
    answers: (step, key) => answers.get(`${step} ${key}`),
    unanswered: () => [...asked.values()],
  }
}
