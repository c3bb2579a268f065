// Where a run that has no server keeps its journal.
import { Fact, type JournalRecord } from '@baton/shared/internal'
import type { NewActivity, Store } from '@baton/store'
import * as E from 'fp-ts/lib/Either.js'
import type { Ports } from './ledger.js'

export interface Journal extends Pick<Ports, 'commit' | 'emit'> {
  readonly past: readonly JournalRecord[]
}

export interface Journals {
  readonly open: (runId: string, name: string) => Promise<Journal>
  readonly close: () => Promise<void>
}

export const inMemory = (): Journals => {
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

const journalIn = async (store: Store, id: string, name: string): Promise<Journal> => {
  const stored = await store.readFacts(Fact, id)
  const named = { type: 'TaskDescribed', description: name } as const
  let opening: readonly Fact[] = stored.length === 0 ? [named] : []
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
      const facts = records.map((record): Fact => ({ type: 'Journaled', record, phaseIndex: null }))
      const entries = [...opening, ...facts].map((fact) => ({ seq: ++seq, at, fact }))
      const commit = { streamId: id, entries, activity }
      opening = []
      activity = []
      if ((await store.append(commit)) === 'conflict')
        throw new Error(`The run "${id}" is being run by another executor.`)
    },
  }
}

/** The store is loaded only when it is asked for, since it is a native module. */
export const inSqlite = (path: string, synchronous?: 'FULL' | 'NORMAL'): Journals => {
  let opened: Promise<Store> | null = null
  const open = async (): Promise<Store> => {
    const store = (await import('@baton/store')).openSqliteStore(path, synchronous)
    if (E.isLeft(store)) throw new Error(store.left)
    return store.right
  }
  return {
    open: async (runId, name) => journalIn(await (opened ??= open()), runId, name),
    close: async () => {
      await (await opened)?.close()
      opened = null
    },
  }
}
