// Sees a turn through on a worker. The worker begins and ends it; this offers it, and records a loss.
import {
  findHandoff,
  messageOf,
  openHandoff,
  unknownUsage,
  type Ending,
  type TaskState,
} from '@baton/shared/internal'
import * as E from 'fp-ts/lib/Either.js'
import { pause } from '../runtime/pause.js'
import { sideOf, type Job } from '../runtime/perform-turn.js'
import { configOf, currentSite, recordFolder } from '../runtime/prepare-worktree.js'
import type { Services } from '../runtime/services.js'
import { runningTurn } from '../runtime/turn-token.js'
import { HANDED_OVER, type TurnQueue } from './queue.js'
import { poolFor, takingWork } from './workers.js'

const RETRY_MS = 1000
/** How long a worker has to stop a turn, before the turn is ended without it. */
const STOP_WAIT_MS = 12_000

/** Gives the pool once one can take the turn, and meanwhile has the task say that none can. */
const awaitPool = async (
  { store, tasks }: Services,
  { state, turn, signal }: Job,
): Promise<string | null> => {
  const provider = openHandoff(state, turn.handoffIndex)?.agent.provider ?? ''
  for (; !signal.aborted; await pause(RETRY_MS, signal)) {
    const pool = poolFor(await takingWork(store), provider)
    const detail = pool
      ? null
      : `No worker that is running has the provider ${provider}. The task goes on when one does.`
    if (E.isLeft(await tasks.execute(state.id, { type: 'NotePlacement', ...turn, detail })))
      return null
    if (pool) return pool
  }
  return null
}

/** Gives why the files cannot be had, or null. */
const prepare = async (services: Services, job: Job): Promise<string | null> => {
  try {
    const { repo } = await currentSite(services, job.state.id, sideOf(job), job.signal)
    await configOf(services, repo)
    await recordFolder(services, job.state.id, sideOf(job))
    return null
  } catch (error) {
    return `Baton could not prepare the task's files. ${messageOf(error)}`
  }
}

export const seeRemoteTurn = async (
  services: Services,
  queue: TurnQueue,
  job: Job,
): Promise<void> => {
  const { state, turn, signal, deliver } = job
  const ticket = { taskId: state.id, ...turn }
  const read = async (): Promise<TaskState> =>
    E.getOrElse(() => state)(await services.tasks.read(state.id))
  const end = (ending: Ending): Promise<void> =>
    deliver({ type: 'EndTurn', ...turn, ending, output: '', usage: unknownUsage, snapshot: null })
  /** False when the signal aborted before the queue could be reached. */
  const insist = async (ask: () => Promise<void>, until: AbortSignal): Promise<boolean> => {
    for (; !until.aborted; await pause(RETRY_MS, until))
      if (
        await ask().then(
          () => true,
          () => false,
        )
      )
        return true
    return false
  }

  const known = runningTurn(state, turn)
  if (!known) {
    const error = await prepare(services, job)
    if (error !== null) {
      if (signal.aborted) return
      await deliver({ type: 'BeginTurn', ...turn, snapshot: null })
      return end({ type: 'failed', error })
    }
    const pool = await awaitPool(services, job)
    if (pool) await insist(() => queue.offer(ticket, pool), signal)
  }
  const mustStop = known !== null && (known.abandoned || known.stopReason !== null)
  if (!mustStop && (await insist(() => queue.ended(ticket, signal), signal)))
    // This is refused if the worker has ended the turn itself, or never took it.
    return end({ type: 'crashed' })
  if (signal.reason === HANDED_OVER) return
  const now = await read()
  const wasTaken = (findHandoff(now, turn.handoffIndex)?.attempt ?? 0) >= turn.attempt
  if (!wasTaken) return queue.cancel(ticket).catch(() => undefined)
  if (!runningTurn(now, turn)) return
  const patience = AbortSignal.timeout(STOP_WAIT_MS)
  await insist(() => queue.cancel(ticket).then(() => queue.ended(ticket, patience)), patience)
  return end({ type: 'stopped' })
}
