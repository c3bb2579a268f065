// Which tasks' effects this server performs. With a store of its own, that is all of them.
import { setTimeout as sleep } from 'node:timers/promises'
import type { Store } from '@baton/store'
import { keyedQueue } from '../runtime/keyed-queue.js'
import type { Tasks } from '../runtime/tasks.js'

const BEAT_MS = 1000

export interface Ownership {
  readonly holds: (taskId: string) => boolean
  /** Asks for a task, which is looked at if it is given. */
  readonly want: (taskId: string) => void
  readonly release: (taskId: string) => void
}

export interface Owning {
  readonly store: Store
  readonly tasks: Tasks
  /** Called when a task has been gained or lost. */
  readonly look: (taskId: string) => Promise<void>
  readonly stopping: AbortSignal
  readonly report: (error: unknown) => void
}

/** Brings the tasks that this server holds in memory up to date with what the others write. */
const followOthers = async ({ store, tasks, stopping, report }: Owning): Promise<void> => {
  let wake = (): void => undefined
  const unwatch = store.watch(() => wake())
  stopping.addEventListener('abort', () => (unwatch(), wake()))
  for (let after = await store.lastPosition(); !stopping.aborted;) {
    const grown = new Promise<void>((resolve) => (wake = resolve))
    const { rows, reached } = await store
      .readLog({ after, focus: '' })
      .catch((error: unknown) => (report(error), { rows: [], reached: after }))
    const latest = new Map(
      rows.map((row) => [row.taskId, row.kind === 'fact' ? row.entry.seq : ('deleted' as const)]),
    )
    for (const [taskId, seq] of latest) tasks.catchUp(taskId, seq).catch(report)
    after = reached
    if (rows.length === 0) await grown
  }
}

export const startOwning = (owning: Owning): Ownership => {
  const {
    store: { cluster: sharing },
    look,
    stopping,
    report,
  } = owning
  if (!sharing) return { holds: () => true, want: () => undefined, release: () => undefined }
  /** When each was claimed, so that a list that was read before then does not take it away. */
  const held = new Map<string, number>()
  const inOrder = keyedQueue()

  const claim = async (taskId: string): Promise<void> => {
    const gained = await inOrder(
      taskId,
      async () =>
        !held.has(taskId) && (await sharing.claim(taskId)) && held.set(taskId, performance.now()),
    )
    if (gained) await look(taskId)
  }

  const beat = async (): Promise<void> => {
    const askedAt = performance.now()
    const { owned, orphans } = await sharing.heartbeat()
    const still = new Set(owned)
    for (const [taskId, since] of held)
      if (since < askedAt && !still.has(taskId) && held.delete(taskId)) look(taskId).catch(report)
    for (const taskId of orphans) claim(taskId).catch(report)
  }

  const quietly = (error: unknown): void => (stopping.aborted ? undefined : report(error))
  followOthers({ ...owning, report: quietly }).catch(quietly)
  void (async () => {
    for (; !stopping.aborted; await sleep(BEAT_MS, null, { ref: false }))
      await beat().catch(quietly)
  })()

  return {
    holds: (taskId) => held.has(taskId),
    want: (taskId) => void claim(taskId).catch(quietly),
    release: (taskId) =>
      void (held.delete(taskId) && inOrder(taskId, () => sharing.release(taskId)).catch(quietly)),
  }
}
