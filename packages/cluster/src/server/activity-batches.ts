import { fromPromise, turnOfToken } from '@baton/orchestrator'
import type { Fallible, Ports, RunningTurn } from '@baton/orchestrator'
import { pipe } from 'fp-ts/lib/function.js'
import * as TE from 'fp-ts/lib/TaskEither.js'
import type { ActivityBatch } from '../protocol/messages.js'

type BatchPorts = Ports<'tasks' | 'store' | 'server'>

/** False if the task has changed since the turn was read, so that the turn may be over. */
const append = async (
  { store }: BatchPorts,
  turn: RunningTurn,
  batch: ActivityBatch,
): Promise<boolean> => {
  const { id: taskId, seq } = turn.task
  const { index, attempt, phaseIndex } = turn.handoff
  const place = { taskId, phaseIndex, timestamp: new Date().toISOString() }
  const result = await store.append({
    streamId: taskId,
    entries: [],
    activity: batch.events.map((event) => ({ ...event, ...place, raw: event.raw ?? undefined })),
    batch: { sender: `${taskId} ${index} ${attempt}`, number: batch.number, seq },
  })
  // A deleted task conflicts for ever, and this server may not have heard of the delete yet.
  return result === 'appended' || !(await store.readSummary(taskId))
}

/** Stores a batch of activity if its turn is running, and drops it otherwise. */
export const storeBatch = (
  ports: BatchPorts,
  batch: ActivityBatch,
  freshness: 'cached' | 'fresh' = 'cached',
): Fallible<null> =>
  pipe(
    turnOfToken(ports, batch.token, freshness),
    TE.flatMap((turn) => fromPromise(async () => !turn || append(ports, turn, batch))),
    TE.flatMap((isDone) => (isDone ? TE.right(null) : storeBatch(ports, batch, 'fresh'))),
  )
