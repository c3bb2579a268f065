// The workers, as each last described itself to any server.
import type { WorkerInfo } from '@baton/shared'
import { jsonOrNull, match, struct, Timestamp, workerFields } from '@baton/shared/internal'
import { taskPages, type Store } from '@baton/store'
import type { RequestHandler } from 'express'
import * as t from 'io-ts'
import { sendProblem } from '../../http/problem.js'

/** A worker sends a heartbeat every second. */
export const WORKER_TIMEOUT_MS = 10_000
const FORGET_AFTER_MS = 24 * 3600_000

/** `place` is its host and data folder, by which a restart is told from another worker of its name. */
const StoredWorker = struct({ ...workerFields, lastSeen: Timestamp, place: t.string })
type StoredWorker = t.TypeOf<typeof StoredWorker>

const ageMs = ({ lastSeen }: StoredWorker): number => Date.now() - Date.parse(lastSeen)

export const findOnlineWorker = async (
  store: Store,
  name: string,
): Promise<StoredWorker | null> => {
  const worker = match(StoredWorker, jsonOrNull((await store.keyValues.get('worker', name)) ?? ''))
  return worker && ageMs(worker) < WORKER_TIMEOUT_MS ? worker : null
}

export const saveWorker = (store: Store, worker: Omit<StoredWorker, 'lastSeen'>): Promise<void> => {
  const stored = match(StoredWorker, { ...worker, lastSeen: new Date().toISOString() })
  return store.keyValues.put('worker', worker.name, JSON.stringify(stored))
}

export const listWorkers = async ({ keyValues }: Store): Promise<readonly WorkerInfo[]> => {
  const stored = await keyValues.list('worker')
  const workers = stored.flatMap(({ value }) => match(StoredWorker, jsonOrNull(value)) ?? [])
  for (const worker of workers)
    if (ageMs(worker) > FORGET_AFTER_MS) await keyValues.remove('worker', worker.name)
  return workers.map((worker) => {
    const { place: _, ...shown } = worker
    return { ...shown, online: ageMs(worker) < WORKER_TIMEOUT_MS }
  })
}

export const takesTurns = ({ online, draining }: WorkerInfo): boolean => online && !draining

/** Counts the turns that could begin if there were room for them. */
export const countQueuedTurns = async (store: Store): Promise<number> => {
  let count = 0
  for await (const page of taskPages(store, { statuses: ['active', 'planning', 'waiting'] }))
    for (const { status, openHandoffs } of page)
      if (status.type !== 'waiting' || status.reason === 'no_worker')
        count += openHandoffs.filter(({ state }) => state === 'queued').length
  return count
}

const NO_WORKERS =
  'This server runs its own turns. Start it with --temporal-address to use workers.'

export const noWorkers: RequestHandler = (_request, response) =>
  sendProblem(response, 422, NO_WORKERS)
