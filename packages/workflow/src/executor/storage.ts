// Where `createExecutor` keeps journals, since it has no server to do that.
import { JournalRecord } from '@baton/domain/workflow-protocol'
import { tagged } from '@baton/shared/internal'
import type { NewActivity, Store } from '@baton/store'
import * as E from 'fp-ts/lib/Either.js'
import * as t from 'io-ts'
import type { Ports } from './journal.js'

export interface StoredRun extends Pick<Ports, 'commit' | 'emit'> {
  readonly past: readonly JournalRecord[]
}

export interface Storage {
  readonly open: (runId: string, name: string) => Promise<StoredRun>
  readonly close: () => Promise<void>
}

export const memoryStorage = (): Storage => {
  const runs = new Map<string, JournalRecord[]>()
  return {
    open: async (runId) => {
      const records = runs.get(runId) ?? []
      runs.set(runId, records)
      return {
        past: [...records],
        commit: async (more) => void records.push(...more),
        emit: () => undefined,
      }
    },
    close: async () => runs.clear(),
  }
}

/** A run's stream holds its workflow's name, and then its records. */
const RunFact = t.union([
  tagged('TaskDescribed', { description: t.string }),
  tagged('Journaled', { record: JournalRecord, phaseIndex: t.null }),
])
type RunFact = t.TypeOf<typeof RunFact>

const toFact = (record: JournalRecord): RunFact => ({ type: 'Journaled', record, phaseIndex: null })

const openRun = async (store: Store, id: string, name: string): Promise<StoredRun> => {
  const stored = await store.readFacts(RunFact, id)
  const named = { type: 'TaskDescribed', description: name } as const
  let pendingFacts: readonly RunFact[] = stored.length === 0 ? [named] : []
  let seq = stored.length
  let activity: NewActivity[] = []
  return {
    past: stored.flatMap((entry) => (entry.fact.type === 'Journaled' ? entry.fact.record : [])),
    emit: (step, event) =>
      void activity.push({
        ...event,
        taskId: id,
        timestamp: new Date().toISOString(),
        handoffIndex: null,
        phaseIndex: step,
      }),
    commit: async (records) => {
      const at = new Date().toISOString()
      const facts = records.map(toFact)
      const entries = [...pendingFacts, ...facts].map((fact) => ({ seq: ++seq, at, fact }))
      const commit = { streamId: id, entries, activity }
      pendingFacts = []
      activity = []
      if ((await store.append(commit)) === 'conflict')
        throw new Error(`The run "${id}" is being run by another executor.`)
    },
  }
}

/** Imports the store on first use, so that a run in memory needs no native module. */
export const sqliteStorage = (path: string, synchronous?: 'FULL' | 'NORMAL'): Storage => {
  let opened: Promise<Store> | null = null
  const open = async (): Promise<Store> => {
    const store = (await import('@baton/store')).openSqliteStore(path, synchronous)
    if (E.isLeft(store)) throw new Error(store.left)
    return store.right
  }
  return {
    open: async (runId, name) => openRun(await (opened ??= open()), runId, name),
    close: async () => {
      await (await opened)?.close()
      opened = null
    },
  }
}
