import { fromPromise, turnOfToken, type Fallible, type Ports } from '@baton/orchestrator'
import * as TE from 'fp-ts/lib/TaskEither.js'
import type { ActivityBatch } from '../protocol/messages.js'

/**
 * Stores a batch only while its turn is running, and drops it otherwise. The append names the
 * task's `seq`, so it conflicts if the task has changed since it was read, and is then tried again.
 */
export const storeBatch = (
  ports: Ports<'tasks' | 'store' | 'server'>,
  batch: ActivityBatch,
  freshness: 'cached' | 'fresh' = 'cached',
): Fallible<unknown> =>
  TE.flatMap(turnOfToken(ports, batch.token, freshness), (turn) => {
    if (!turn) return TE.right(null)
    const { task, handoff, id } = turn
    const place = {
      taskId: task.id,
      phaseIndex: handoff.phaseIndex,
      timestamp: new Date().toISOString(),
    }
    const commit = {
      streamId: task.id,
      entries: [],
      activity: batch.events.map((event) => ({ ...event, ...place, raw: event.raw ?? undefined })),
      batch: {
        sender: `${task.id} ${id.handoffIndex} ${id.attempt}`,
        number: batch.number,
        seq: task.seq,
      },
    }
    return TE.flatMap(
      fromPromise(() => ports.store.append(commit)),
      (result) =>
        result === 'appended' ? TE.right(null) : retryIfTaskExists(ports, batch, task.id),
    )
  })

/** A deleted task conflicts for ever, and this server may not have heard of the delete yet. */
const retryIfTaskExists = (
  ports: Ports<'tasks' | 'store' | 'server'>,
  batch: ActivityBatch,
  taskId: string,
): Fallible<unknown> =>
  TE.flatMap(
    fromPromise(() => ports.store.readSummary(taskId)),
    (summary) => (summary ? storeBatch(ports, batch, 'fresh') : TE.right(null)),
  )
