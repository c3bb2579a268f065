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
import { insist, pause } from '../runtime/pause.js'
import { sideOf, type Job } from '../runtime/perform-turn.js'
import { configOf, currentSite, recordBase, recordFolder } from '../runtime/prepare-worktree.js'
import type { Services } from '../runtime/services.js'
import { runningTurn } from '../runtime/turn-token.js'
import { HANDED_OVER, poolOf, type Destination, type Ticket, type TurnQueue } from './queue.js'
import { awaitTakers } from './takers.js'
import { recentWorkers, takingWork } from './workers.js'

const RETRY_MS = 1000
const POOL_LOOK_MS = 5000
/** How long a worker has to stop a turn, before the turn is ended without it. */
const STOP_WAIT_MS = 12_000

const latest = async (tasks: Services['tasks'], taskId: string): Promise<TaskState | undefined> =>
  E.getOrElseW(() => undefined)(await tasks.read(taskId))

/** Gives why the files cannot be had, or null. */
const prepare = async (services: Services, job: Job): Promise<string | null> => {
  try {
    const { repo } = await currentSite(services, job.state.id, sideOf(job), job.signal)
    await configOf(services, repo)
    await recordFolder(services, job.state.id, sideOf(job))
    await recordBase(services, job.state.id)
    return null
  } catch (error) {
    return `Baton could not prepare the task's files. ${messageOf(error)}`
  }
}

/** The turn's worker, unless the turn is not running. */
const workerOf = async (
  { tasks, store }: Services,
  { state, turn }: Job,
): Promise<{ online: boolean } | null> => {
  const now = await latest(tasks, state.id)
  const name = now && runningTurn(now, turn)?.record.ranOn
  return name
    ? ((await recentWorkers(store)).find((it) => it.name === name) ?? { online: false })
    : null
}

/** Resolves when the worker has the queue's ear, but has had no server's at two looks in a row. */
const cutOff = async (
  services: Services,
  { heartbeatMs }: TurnQueue,
  job: Job,
  until: AbortSignal,
): Promise<void> => {
  for (let misses = 0; misses < 2;) {
    await pause(3 * heartbeatMs, until)
    if (until.aborted) return
    misses = (await workerOf(services, job))?.online === false ? misses + 1 : 0
  }
}

const isQueued = (state: TaskState | undefined, { handoffIndex, attempt }: Ticket): boolean => {
  const handoff = state && openHandoff(state, handoffIndex)
  return handoff?.step.type === 'queued' && handoff.attempt < attempt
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
    const isDeserted = !takingWork(await recentWorkers(store)).some(
      ({ providers }) => poolOf(providers) === pool,
    )
    if (!isQueued(tasks.peek(ticket.taskId), ticket)) return
    if (isDeserted && isQueued(await latest(tasks, ticket.taskId), ticket))
      await queue.cancel(ticket).catch(() => undefined)
  }
}

/** Waits until the turn has left its worker's hands, or the job's signal aborts. */
const awaitLoss = async (
  services: Services,
  queue: TurnQueue,
  job: Job,
  ticket: Ticket,
  to?: Destination,
): Promise<void> => {
  const over = new AbortController()
  const until = AbortSignal.any([job.signal, over.signal])
  if (to && 'pool' in to)
    withdrawIfDeserted(services, queue, ticket, to.pool, until).catch(services.report)
  await Promise.race([
    insist(() => queue.ended(ticket, until), until),
    cutOff(services, queue, job, until),
  ]).finally(() => over.abort())
  // A worker that lives, as after an outage of the queue, gets to send its files. This also spaces out offers that fail.
  const untilMs = Date.now() + STOP_WAIT_MS
  do await pause(RETRY_MS, job.signal)
  while (!job.signal.aborted && Date.now() < untilMs && (await workerOf(services, job))?.online)
}

const tellLoss = async ({ tasks, activity, now }: Services, ticket: Ticket): Promise<void> => {
  const state = await latest(tasks, ticket.taskId)
  const handoff = state && runningTurn(state, ticket)
  if (!handoff) return
  const { taskId, handoffIndex } = ticket
  const content = `The worker ${handoff.record.ranOn} was lost. What it changed after its last snapshot is gone.`
  activity.add({
    type: 'error',
    content,
    taskId,
    handoffIndex,
    phaseIndex: handoff.phaseIndex,
    timestamp: now(),
  })
  await activity.flush()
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
  if (!known) {
    const error = await prepare(services, job)
    if (error !== null) {
      if (signal.aborted) return
      await deliver({ type: 'BeginTurn', ...turn, snapshot: null })
      return end({ type: 'failed', error })
    }
    const takers = await awaitTakers(services, job)
    if (takers.length === 0) await pause(RETRY_MS, signal)
    for (const to of takers) {
      await insist(() => queue.offer(ticket, to), signal)
      await awaitLoss(services, queue, job, ticket, to)
      if (signal.aborted || !isQueued(await latest(services.tasks, ticket.taskId), ticket)) break
    }
  } else if (!known.abandoned && !known.stopReason) await awaitLoss(services, queue, job, ticket)
  const letGo = (): Promise<void> => queue.cancel(ticket).catch(() => undefined)
  // The end is refused if the worker has ended the turn itself, or never took it.
  if (!signal.aborted && !known?.abandoned && !known?.stopReason)
    return tellLoss(services, ticket)
      .then(() => end({ type: 'crashed' }))
      .then(letGo)
  if (signal.reason === HANDED_OVER) return
  const now = (await latest(services.tasks, state.id)) ?? state
  const wasTaken = (findHandoff(now, turn.handoffIndex)?.attempt ?? 0) >= turn.attempt
  if (!wasTaken) return letGo()
  if (!runningTurn(now, turn)) return
  const patience = AbortSignal.timeout(STOP_WAIT_MS)
  await insist(() => queue.cancel(ticket).then(() => queue.ended(ticket, patience)), patience)
  return end({ type: 'stopped' })
}
