// The workers, as they last told any server of themselves.
import type { Page, TaskSummary, WorkerInfo } from '@baton/shared'
import { jsonOrNull, limits, match, struct, Timestamp, workerFields } from '@baton/shared/internal'
import type { Store } from '@baton/store'
import type { Greeting } from './protocol.js'
import { poolOf } from './queue.js'

/** A worker greets every 2 s. */
const ONLINE_MS = 10_000
const FORGOTTEN_MS = 24 * 3600_000

const Seen = struct({ ...workerFields, lastSeen: Timestamp })

export const noteWorker = ({ shelf }: Store, { leaving, ...worker }: Greeting): Promise<void> =>
  leaving
    ? shelf.remove('worker', worker.name)
    : shelf.put(
        'worker',
        worker.name,
        JSON.stringify({ ...worker, lastSeen: new Date().toISOString() }),
      )

export const listWorkers = async ({ shelf }: Store): Promise<readonly WorkerInfo[]> => {
  const all = (await shelf.list('worker')).flatMap(
    ({ value }) => match(Seen, jsonOrNull(value)) ?? [],
  )
  const ageOf = ({ lastSeen }: { lastSeen: string }): number => Date.now() - Date.parse(lastSeen)
  for (const worker of all)
    if (ageOf(worker) > FORGOTTEN_MS) await shelf.remove('worker', worker.name)
  return all.map((worker) => ({ ...worker, online: ageOf(worker) < ONLINE_MS }))
}

export const takingWork = async (store: Store): Promise<readonly WorkerInfo[]> =>
  (await listWorkers(store)).filter(({ online, draining }) => online && !draining)

/** A pool that has the provider, by lot in proportion to its free places, or to its size when all are full. */
export const poolFor = (workers: readonly WorkerInfo[], provider: string): string | null => {
  const able = workers.filter(({ providers }) => providers.includes(provider))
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
  for (let cursor: string | null = ''; cursor !== null;) {
    const page: Page<TaskSummary> = await store.listTasks({
      statuses: ['active', 'planning', 'waiting'],
      limit: limits.pageItems,
      cursor: cursor || undefined,
    })
    cursor = page.next
    for (const { status, openHandoffs } of page.items)
      if (status.type !== 'waiting' || status.reason === 'no_worker')
        depth += openHandoffs.filter(({ state }) => state === 'queued').length
  }
  return depth
}
