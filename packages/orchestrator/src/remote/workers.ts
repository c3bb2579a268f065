// The workers, as they last told any server of themselves.
import type { WorkerInfo } from '@baton/shared'
import { jsonOrNull, match, struct, Timestamp, workerFields } from '@baton/shared/internal'
import type { Store } from '@baton/store'
import { taskPages } from '@baton/store'
import * as t from 'io-ts'
import type { Greeting } from './protocol.js'
import { poolOf } from './queue.js'

/** A worker greets every second. */
const ONLINE_MS = 10_000
const RECENT_MS = 1000
const FORGOTTEN_MS = 24 * 3600_000

const Seen = struct({ ...workerFields, lastSeen: Timestamp })

const Stored = struct({ ...workerFields, lastSeen: Timestamp, place: t.string })

const ageOf = ({ lastSeen }: { lastSeen: string }): number => Date.now() - Date.parse(lastSeen)

/** A name leads a task's turns back to its worker, so no two living ones may share it. */
export const faultOfName = async (
  { keyValues }: Store,
  { name, place }: Greeting,
): Promise<string | null> => {
  const other = match(Stored, jsonOrNull((await keyValues.get('worker', name)) ?? ''))
  return other && other.place !== place && ageOf(other) < ONLINE_MS
    ? `A worker named ${name} is running in ${other.place}. Choose another --name, or wait ${ONLINE_MS / 1000} s if it has just been killed.`
    : null
}

export const noteWorker = ({ keyValues }: Store, worker: Greeting): Promise<void> =>
  worker.leaving
    ? keyValues.remove('worker', worker.name)
    : keyValues.put(
        'worker',
        worker.name,
        JSON.stringify(match(Stored, { ...worker, lastSeen: new Date().toISOString() })),
      )

export const listWorkers = async ({ keyValues }: Store): Promise<readonly WorkerInfo[]> => {
  const all = (await keyValues.list('worker')).flatMap(
    ({ value }) => match(Seen, jsonOrNull(value)) ?? [],
  )
  for (const worker of all)
    if (ageOf(worker) > FORGOTTEN_MS) await keyValues.remove('worker', worker.name)
  return all.map((worker) => ({ ...worker, online: ageOf(worker) < ONLINE_MS }))
}

const lists = new WeakMap<Store, Promise<readonly WorkerInfo[]>>()

/** For the turns that keep looking. However many they are, they share one read a second. */
export const recentWorkers = (store: Store): Promise<readonly WorkerInfo[]> => {
  const forget = (): void => void setTimeout(() => lists.delete(store), RECENT_MS).unref()
  const read = lists.get(store) ?? listWorkers(store).finally(forget)
  lists.set(store, read)
  return read
}

export const takingWork = (workers: readonly WorkerInfo[]): readonly WorkerInfo[] =>
  workers.filter(({ online, draining }) => online && !draining)

/** One of these workers' pools, by lot in proportion to its free places, or to its size when all are full. */
export const poolFor = (able: readonly WorkerInfo[]): string | null => {
  const hasRoom = able.some(({ running, capacity }) => running < capacity)
  const weightOf = ({ running, capacity }: WorkerInfo): number =>
    hasRoom ? Math.max(0, capacity - running) : capacity
  let lot = Math.random() * able.reduce((sum, it) => sum + weightOf(it), 0)
  const chosen = able.find((it) => (lot -= weightOf(it)) < 0)
  return chosen ? poolOf(chosen.providers) : null
}

/** The turns that could begin if there were a place for them. */
export const queueDepth = async (store: Store): Promise<number> => {
  let depth = 0
  for await (const page of taskPages(store, { statuses: ['active', 'planning', 'waiting'] }))
    for (const { status, openHandoffs } of page)
      if (status.type !== 'waiting' || status.reason === 'no_worker')
        depth += openHandoffs.filter(({ state }) => state === 'queued').length
  return depth
}
