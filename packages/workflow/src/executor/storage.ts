// Where `createExecutor` keeps journals, since it has no server to do that.
import { JournalRecord } from '@baton/domain/workflow-protocol'
import { tagged } from '@baton/shared/internal'
import type { NewActivity, Store } from '@baton/store'
import * as E from 'fp-ts/lib/Either.js'
import * as t from 'io-ts'
import { openJournal, type Journal, type Ports } from './journal.js'

type StoredRun = Pick<Ports, 'emit'> & { readonly journal: Journal }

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
      const journal = openJournal(records, async (more) => void records.push(...more))
      return { journal, emit: () => undefined }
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
  const past = stored.flatMap(({ fact }) => (fact.type === 'Journaled' ? fact.record : []))
  let seq = stored.length
  const activity: NewActivity[] = []
  return {
    emit: (step, event) => {
      const timestamp = new Date().toISOString()
      activity.push({ ...event, taskId: id, timestamp, handoffIndex: null, phaseIndex: step })
    },
    journal: openJournal(past, async (records) => {
      const at = new Date().toISOString()
      const facts = records.map(toFact)
      if (seq === 0) facts.unshift({ type: 'TaskDescribed', description: name })
      const entries = facts.map((fact) => ({ seq: ++seq, at, fact }))
      const outcome = await store.append({ streamId: id, entries, activity: activity.splice(0) })
      if (outcome === 'conflict')
        throw new Error(`The run "${id}" is being run by another executor.`)
    }),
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
