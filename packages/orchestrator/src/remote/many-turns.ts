// Requests that speak for all of a worker's turns at once.
import type { Services } from '../runtime/services.js'
import { callerOf, runningTurn, type RunningTurn } from '../runtime/turn-token.js'
import type { Batch } from './protocol.js'

const READ_WAIT_MS = 1000

/** A task that is new to this server may need a clone first, and the other turns do not wait for that. */
const turnOf = (services: Services, token: string): Promise<RunningTurn | null | 'not yet'> =>
  new Promise((resolve, reject) => {
    const timer = setTimeout(resolve, READ_WAIT_MS, 'not yet')
    callerOf(services, token, 'lately')
      .then(resolve, reject)
      .finally(() => clearTimeout(timer))
  })

const those = async <A>(
  all: readonly A[],
  holds: (item: A) => Promise<boolean>,
): Promise<readonly A[]> => {
  const verdicts = await Promise.all(all.map(holds))
  return all.filter((_, at) => verdicts[at])
}

/** The tokens whose turns are over, or have been asked to stop. */
export const turnsToStop = (
  services: Services,
  tokens: readonly string[],
): Promise<readonly string[]> =>
  those(tokens, async (token) => {
    const turn = await turnOf(services, token)
    if (turn === 'not yet') return false
    const handoff = turn && runningTurn(turn.state, turn)
    return !handoff || Boolean(handoff.abandoned || handoff.stopReason)
  })

/** False when the task has changed since `turn` was read. */
const store = async (
  services: Services,
  turn: RunningTurn,
  { number, events }: Batch,
): Promise<boolean> => {
  const { taskId, handoffIndex, attempt, phaseIndex, state } = turn
  const batch = { sender: `${taskId} ${handoffIndex} ${attempt}`, number, seq: state.seq }
  const stamp = { taskId, phaseIndex, timestamp: services.now() }
  const activity = events.map((event) => ({ ...event, ...stamp, raw: event.raw ?? undefined }))
  return (
    (await services.store.append({ streamId: taskId, entries: [], activity, batch })) === 'appended'
  )
}

/** Drops a stale attempt's activity. Gives the tokens whose batches are to be sent again. */
export const takeBatches = async (
  services: Services,
  batches: readonly Batch[],
): Promise<readonly string[]> => {
  const left = await those(batches, async (batch) => {
    const seen = await turnOf(services, batch.token)
    if (seen === 'not yet') return true
    if (!seen || (await store(services, seen, batch))) return false
    const fresh = await callerOf(services, batch.token)
    return fresh !== null && !(await store(services, fresh, batch))
  })
  return left.map(({ token }) => token)
}
