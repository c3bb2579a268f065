// Sees a turn through on a worker. The worker begins and ends it; this offers it, and records a loss.
import {
  findHandoff,
  messageOf,
  openHandoff,
  unknownUsage,
  type Ending,
} from '@baton/shared/internal'
import * as E from 'fp-ts/lib/Either.js'
import { pause } from '../runtime/pause.js'
import { sideOf, type Job } from '../runtime/perform-turn.js'
import { configOf, currentSite, recordFolder } from '../runtime/prepare-worktree.js'
import type { Services } from '../runtime/services.js'
import { runningTurn } from '../runtime/turn-token.js'
import { HANDED_OVER, poolOf, type Ticket, type TurnQueue } from './queue.js'
import { listWorkers, poolFor, takingWork } from './workers.js'

const RETRY_MS = 1000
const POOL_LOOK_MS = 5000
const LOOK_MS = 30_000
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

/** The turn's worker, unless the turn is not running. */
const workerOf = async (
  { tasks, store }: Services,
  { state, turn }: Job,
): Promise<{ online: boolean } | null> => {
  const read = await tasks.read(state.id)
  const name = E.isRight(read) ? runningTurn(read.right, turn)?.record.ranOn : null
  return name
    ? ((await listWorkers(store)).find((it) => it.name === name) ?? { online: false })
    : null
}

/** Resolves when the worker has the queue's ear, but has had no server's at two looks in a row. */
const cutOff = async (services: Services, job: Job, until: AbortSignal): Promise<void> => {
  for (let misses = 0; misses < 2;) {
    await pause(LOOK_MS, until)
    if (until.aborted) return
    misses = (await workerOf(services, job))?.online === false ? misses + 1 : 0
  }
}

/** Takes an offer back from a pool that has lost its last worker, so that it is made again or the task says why not. */
const withdrawIfDeserted = async (
  { store, tasks }: Services,
  queue: TurnQueue,
  ticket: Ticket,
  pool: string,
  until: AbortSignal,
): Promise<void> => {
  for (await pause(POOL_LOOK_MS, until); !until.aborted; await pause(POOL_LOOK_MS, until)) {
    const isDeserted = !(await takingWork(store)).some(
      ({ providers }) => poolOf(providers) === pool,
    )
    const read = await tasks.read(ticket.taskId)
    if (E.isLeft(read) || openHandoff(read.right, ticket.handoffIndex)?.step.type !== 'queued')
      return
    if (isDeserted) await queue.cancel(ticket).catch(() => undefined)
  }
}

/** Waits until the turn has left its worker's hands, or the job's signal aborts. */
const awaitLoss = async (
  services: Services,
  queue: TurnQueue,
  job: Job,
  ticket: Ticket,
  pool: string | null,
): Promise<void> => {
  const over = new AbortController()
  const until = AbortSignal.any([job.signal, over.signal])
  if (pool) withdrawIfDeserted(services, queue, ticket, pool, until).catch(services.report)
  await Promise.race([
    insist(() => queue.ended(ticket, until), until),
    cutOff(services, job, until),
  ]).finally(() => over.abort())
  // A worker that lives, as after an outage of the queue, gets to send its files. This also spaces out offers that fail.
  const untilMs = Date.now() + STOP_WAIT_MS
  do await pause(RETRY_MS, job.signal)
  while (!job.signal.aborted && Date.now() < untilMs && (await workerOf(services, job))?.online)
}

export const seeRemoteTurn = async (
  services: Services,
  queue: TurnQueue,
  job: Job,
): Promise<void> => {
  const { state, turn, signal, deliver } = job
  const ticket = { taskId: state.id, ...turn }
  const end = (ending: Ending): Promise<void> =>
    deliver({ type: 'EndTurn', ...turn, ending, output: '', usage: unknownUsage, snapshot: null })

  const known = runningTurn(state, turn)
  let pool: string | null = null
  if (!known) {
    const error = await prepare(services, job)
    if (error !== null) {
      if (signal.aborted) return
      await deliver({ type: 'BeginTurn', ...turn, snapshot: null })
      return end({ type: 'failed', error })
    }
    const chosen = (pool = await awaitPool(services, job))
    if (chosen) await insist(() => queue.offer(ticket, chosen), signal)
  }
  if (!known?.abandoned && !known?.stopReason) {
    await awaitLoss(services, queue, job, ticket, pool)
    // This is refused if the worker has ended the turn itself, or never took it.
    if (!signal.aborted) return end({ type: 'crashed' })
  }
  if (signal.reason === HANDED_OVER) return
  const now = E.getOrElse(() => state)(await services.tasks.read(state.id))
  const wasTaken = (findHandoff(now, turn.handoffIndex)?.attempt ?? 0) >= turn.attempt
  if (!wasTaken) return queue.cancel(ticket).catch(() => undefined)
  if (!runningTurn(now, turn)) return
  const patience = AbortSignal.timeout(STOP_WAIT_MS)
  await insist(() => queue.cancel(ticket).then(() => queue.ended(ticket, patience)), patience)
  return end({ type: 'stopped' })
}
