// A server's part in a turn that a worker runs. The worker begins and ends the turn itself. The
// server offers it, and ends it only if the worker is lost or does not stop when told to.
import { endWithoutResult, findHandoff, findOpenHandoff, runningHandoff } from '@baton/domain'
import type { Ending, Handoff, RunTurn, TaskState } from '@baton/domain'
import { snapshotBase } from '@baton/git'
import {
  currentWorktree,
  fromPromise,
  isFault,
  pause,
  readConfig,
  recordLocalEdits,
  recordSnapshot,
  takesTurns,
  wasHandedOver,
  worktreeIdOf,
} from '@baton/orchestrator'
import type { AllPorts, Fallible, TaskEffectRun, WorktreeId } from '@baton/orchestrator'
import type { WorkerInfo } from '@baton/shared'
import * as E from 'fp-ts/lib/Either.js'
import { pipe } from 'fp-ts/lib/function.js'
import * as TE from 'fp-ts/lib/TaskEither.js'
import { poolOf, type Destination, type Ticket } from '../protocol/queue.js'
import { recentWorkers, waitForDestinations } from './placement.js'
import type { Server } from './worker-requests.js'

const RETRY_MS = 1000
const POOL_POLL_MS = 5000
/** How long a worker has to stop a turn, before the turn is ended without it. */
const STOP_WAIT_MS = 12_000

type Run = TaskEffectRun<RunTurn>
type Stage = 'queued' | 'running'

interface RemoteTurn extends Server {
  readonly ticket: Ticket
  readonly signal: AbortSignal
}

/** Calls the queue until it answers, or the signal aborts. */
const retryUntil = async (signal: AbortSignal, call: () => Promise<unknown>): Promise<void> => {
  while (!signal.aborted && E.isLeft(await fromPromise(call)())) await pause(RETRY_MS, signal)
}

/** If the queue is out of reach, the offer is left to expire. */
const withdraw = ({ queue, ticket }: RemoteTurn): Promise<unknown> =>
  queue.cancel(ticket).catch(() => null)

/** Null once the task is deleted. If the store fails, this rejects, and the scheduler tries the effect again. */
const readTask = async ({ ports, ticket }: RemoteTurn): Promise<TaskState | null> => {
  const task = await ports.tasks.read(ticket.taskId)()
  if (E.isLeft(task) && isFault(task.left)) return Promise.reject(task.left.cause)
  return E.isRight(task) ? task.right : null
}

/** The turn's handoff as it is now, or null unless the turn is at this stage. */
const handoffIf = async (turn: RemoteTurn, stage: Stage): Promise<Handoff | null> => {
  const { ticket } = turn
  const task = await readTask(turn)
  const handoff = task && findOpenHandoff(task, ticket.handoffIndex)
  const attempt = stage === 'queued' ? ticket.attempt - 1 : ticket.attempt
  return handoff?.stage.type === stage && handoff.attempt === attempt ? handoff : null
}

/** Null unless the turn is running. */
const isWorkerOnline = async (turn: RemoteTurn): Promise<boolean | null> => {
  const name = (await handoffIf(turn, 'running'))?.record.ranOn
  if (!name) return null
  const workers = await recentWorkers(turn.ports.store)
  return workers.some((worker) => worker.name === name && worker.online)
}

/** Resolves when the worker still reaches the queue, but has twice been found out of touch with the servers. */
const waitUntilCutOff = async (turn: RemoteTurn, signal: AbortSignal): Promise<void> => {
  for (let misses = 0; misses < 2;) {
    await pause(3 * turn.queue.heartbeatMs, signal)
    if (signal.aborted) return
    misses = (await isWorkerOnline(turn)) === false ? misses + 1 : 0
  }
}

/** Takes an offer back from a pool that has lost its last worker, so that it can be made to another. */
const withdrawIfPoolEmpties = async (turn: RemoteTurn, pool: string): Promise<void> => {
  const { ports, ticket, signal } = turn
  const isInPool = (worker: WorkerInfo): boolean =>
    takesTurns(worker) && poolOf(worker.providers) === pool
  for (await pause(POOL_POLL_MS, signal); !signal.aborted; await pause(POOL_POLL_MS, signal)) {
    const task = ports.tasks.busy.get(ticket.taskId)
    if (!task || runningHandoff(task, ticket)) return
    const isEmpty = !(await recentWorkers(ports.store)).some(isInPool)
    if (isEmpty && (await handoffIf(turn, 'queued'))) await withdraw(turn)
  }
}

/** Waits until no worker has the turn. When a worker ends the turn itself, the signal aborts first. */
const waitWhileWorkerHasTurn = async (turn: RemoteTurn, to?: Destination): Promise<void> => {
  const { ports, queue, ticket, signal } = turn
  const over = new AbortController()
  const until = AbortSignal.any([signal, over.signal])
  if (to?.type === 'pool')
    withdrawIfPoolEmpties({ ...turn, signal: until }, to.name).catch(ports.report)
  const ended = retryUntil(until, () => queue.ended(ticket, until))
  await Promise.race([ended, waitUntilCutOff(turn, until)]).finally(() => over.abort())
  // After an outage of the queue the worker is still there, and gets time to send its files.
  const deadlineMs = Date.now() + STOP_WAIT_MS
  do await pause(RETRY_MS, signal)
  while (!signal.aborted && Date.now() < deadlineMs && (await isWorkerOnline(turn)))
}

/** A worker begins from the latest snapshot, so that must exist and hold what this server's folder has. */
const prepareFiles = (ports: AllPorts, id: WorktreeId, signal: AbortSignal): Fallible<unknown> => {
  const { tasks } = ports
  const ownId = { ...id, name: null }
  return pipe(
    currentWorktree(ports, id, signal),
    TE.flatMap(({ repo }) => readConfig(ports, repo)),
    TE.flatMap(() => recordLocalEdits(tasks, id, signal)),
    TE.flatMap(() => currentWorktree(ports, ownId, signal)),
    TE.flatMap((own): Fallible<unknown> =>
      own.snapshot ? TE.right(null) : recordSnapshot(tasks, ownId, own, snapshotBase(own, signal)),
    ),
  )
}

const offer = async (turn: RemoteTurn, run: Run): Promise<void> => {
  const { ports, queue, ticket, signal } = turn
  const destinations = await waitForDestinations(ports, run)
  if (destinations.length === 0) await pause(RETRY_MS, signal)
  for (const to of destinations) {
    await retryUntil(signal, () => queue.offer(ticket, to))
    await waitWhileWorkerHasTurn(turn, to)
    if (signal.aborted || !(await handoffIf(turn, 'queued'))) return
  }
}

export const runRemoteTurn = async ({ ports, queue }: Server, run: Run): Promise<unknown> => {
  const { state, effect, signal, deliver } = run
  const { handoffIndex, attempt } = effect
  const id = { handoffIndex, attempt }
  const ticket = { taskId: state.id, ...id }
  const turn = { ports, queue, ticket, signal }
  const end = (ending: Ending): Promise<unknown> =>
    deliver({ type: 'EndTurn', ...id, ...endWithoutResult(ending) })()

  if (effect.hasBegun) await waitWhileWorkerHasTurn(turn)
  else {
    const prepared = await prepareFiles(ports, worktreeIdOf(run), signal)()
    if (E.isRight(prepared)) await offer(turn, run)
    else if (!signal.aborted) {
      await deliver({ type: 'BeginTurn', ...id, snapshot: null, ranOn: null })()
      const error = `Baton could not prepare the task's files. ${prepared.left.detail}`
      return end({ type: 'failed', error })
    }
  }
  if (wasHandedOver(signal)) return null

  const running = await handoffIf(turn, 'running')
  if (!running) {
    const task = await readTask(turn)
    const wasTaken = task && (findHandoff(task, handoffIndex)?.attempt ?? 0) >= attempt
    return wasTaken ? null : withdraw(turn)
  }
  if (signal.aborted) {
    const patience = AbortSignal.timeout(STOP_WAIT_MS)
    await retryUntil(patience, () => queue.cancel(ticket).then(() => queue.ended(ticket, patience)))
    // This is refused if the worker has ended the turn itself meanwhile.
    return end({ type: 'stopped' })
  }
  const { record, phaseIndex } = running
  const content = `The worker ${record.ranOn} was lost. What it changed after its last snapshot is gone.`
  ports.activity.add({ type: 'error', content, taskId: state.id, handoffIndex, phaseIndex })
  await ports.activity.flush()
  await end({ type: 'crashed' })
  return withdraw(turn)
}
