// Each busy task is owned by one server, which performs its effects.
import { isFault, repeatUntilAborted } from '@baton/orchestrator'
import type { Failure, Ownership, Ports } from '@baton/orchestrator'
import { keyedQueue, onAbort } from '@baton/process'
import type { ClusterStore } from '@baton/store'
import * as TE from 'fp-ts/lib/TaskEither.js'

const HEARTBEAT_MS = 1000

interface OwnershipOptions extends Ports<'store' | 'tasks' | 'report'> {
  readonly cluster: ClusterStore
  /** Called when a task has been gained or lost. */
  readonly look: (taskId: string) => Promise<void>
  readonly stopping: AbortSignal
}

/** Keeps the tasks in this server's memory up to date with what the other servers write. */
const followOthers = async (options: OwnershipOptions): Promise<void> => {
  const { store, tasks, stopping, report } = options
  const reportFault = (failure: Failure): unknown => isFault(failure) && report(failure.cause)
  let wake = (): void => undefined
  const unwatch = store.watch(() => wake())
  onAbort(stopping, () => (unwatch(), wake()))
  for (let after = await store.lastPosition(); !stopping.aborted;) {
    const grown = new Promise<void>((resolve) => (wake = resolve))
    const { rows, reached } = await store
      .readLog({ after, focus: '' })
      .catch((error: unknown) => (report(error), { rows: [], reached: after }))
    const latest = new Map<string, number | 'deleted'>()
    for (const row of rows) latest.set(row.taskId, row.kind === 'fact' ? row.entry.seq : 'deleted')
    for (const [taskId, seq] of latest) void TE.mapLeft(reportFault)(tasks.catchUp(taskId, seq))()
    after = reached
    if (rows.length === 0) await grown
  }
}

export const startOwnership = (options: OwnershipOptions): Ownership => {
  const { cluster, look, stopping } = options
  const report = (error: unknown): void => (stopping.aborted ? undefined : options.report(error))
  /** When each task was claimed. A heartbeat that was sent before then does not know of it. */
  const claimedAt = new Map<string, number>()
  const inOrder = keyedQueue()

  const claim = async (taskId: string): Promise<void> => {
    const tryToGain = async (): Promise<unknown> =>
      !claimedAt.has(taskId) &&
      (await cluster.claim(taskId)) &&
      claimedAt.set(taskId, performance.now())
    if (await inOrder(taskId, tryToGain)) await look(taskId)
  }

  const heartbeat = async (): Promise<void> => {
    const sentAt = performance.now()
    const { owned, orphans } = await cluster.heartbeat()
    const stillOwned = new Set(owned)
    for (const [taskId, since] of claimedAt)
      if (since < sentAt && !stillOwned.has(taskId) && claimedAt.delete(taskId)) void look(taskId)
    for (const taskId of orphans) claim(taskId).catch(report)
  }

  followOthers({ ...options, report }).catch(report)
  const tryHeartbeat = (): Promise<void> => heartbeat().catch(report)
  void tryHeartbeat().then(() => repeatUntilAborted(HEARTBEAT_MS, stopping, tryHeartbeat))

  return {
    owns: (taskId) => claimedAt.has(taskId),
    request: (taskId) => void claim(taskId).catch(report),
    release: (taskId) => {
      if (claimedAt.delete(taskId)) inOrder(taskId, () => cluster.release(taskId)).catch(report)
    },
  }
}
