// Whom a turn is offered to.
import { findNewest, openHandoff, type Handoff } from '@baton/shared/internal'
import * as E from 'fp-ts/lib/Either.js'
import { pause } from '../runtime/pause.js'
import type { Job } from '../runtime/perform-turn.js'
import type { Services } from '../runtime/services.js'
import type { Destination } from './queue.js'
import { listWorkers, poolFor, recentWorkers, takingWork } from './workers.js'

const LOOK_MS = 1000

/** The worker that has the agent's conversation, or else the worktree with what its setup made. */
const lastWorker = ({ state, turn }: Job): string | null => {
  const handoff = openHandoff(state, turn.handoffIndex)
  const ranHere = ({ side, record }: Handoff): boolean =>
    side === handoff?.side && record.ranOn !== null
  const last =
    handoff && ranHere(handoff)
      ? handoff
      : (state.open.findLast(ranHere) ?? findNewest(state.closed, ranHere))
  return (handoff?.session ? handoff.sessionOn : last?.record.ranOn) ?? null
}

/** Gives whom to offer the turn to, in order, once someone can take it. Until then the task says that none can. */
export const awaitTakers = async (
  { store, tasks }: Services,
  job: Job,
): Promise<readonly Destination[]> => {
  const { state, turn, signal } = job
  const provider = openHandoff(state, turn.handoffIndex)?.agent.provider ?? ''
  const lastName = lastWorker(job)
  const note = async (detail: string | null): Promise<boolean> =>
    E.isRight(await tasks.execute(state.id, { type: 'NotePlacement', ...turn, detail }))
  for (let looks = 0; !signal.aborted; await pause(LOOK_MS, signal)) {
    const all = await (looks++ === 0 ? listWorkers : recentWorkers)(store)
    const able = takingWork(all).filter(({ providers }) => providers.includes(provider))
    const pool = poolFor(able)
    const last = able.length > 1 ? able.find(({ name }) => name === lastName) : undefined
    if (pool) return (await note(null)) ? [...(last ? [{ worker: last.name }] : []), { pool }] : []
    const detail = `No worker that is running has the provider ${provider}. The task goes on when one does.`
    if (looks === 1 && !(await note(detail))) return []
  }
  return []
}
