// What a server does for the requests that a worker makes with the cluster's token.
import { basename } from 'node:path'
import { inboxOf, runningHandoff, turnIsOver } from '@baton/domain'
import {
  fail,
  findOnlineWorker,
  fromPromise,
  readConfig,
  readSandboxSettings,
  saveWorker,
  skip,
  turnOfToken,
  turnRequest,
  turnToken,
  WORKER_TIMEOUT_MS,
  worktreeOf,
} from '@baton/orchestrator'
import type { AllPorts, Fallible, RunningTurn } from '@baton/orchestrator'
import type { Store } from '@baton/store'
import { pipe } from 'fp-ts/lib/function.js'
import * as TE from 'fp-ts/lib/TaskEither.js'
import type { ActivityBatch, Assignment, Claim, Heartbeat, Inbox } from '../protocol/messages.js'
import type { TurnQueue } from '../protocol/queue.js'

export type Server = { readonly ports: AllPorts; readonly queue: TurnQueue }

/** A name leads a task's turns back to its worker, so no two running workers may share one. */
const whyRefused = async ({ ports, queue }: Server, worker: Heartbeat): Promise<string | null> => {
  const { store, server } = ports
  const { name, place, version, namespace } = worker
  if (version !== server.version)
    return `The server is Baton ${server.version}, and this worker is ${version}.`
  if (namespace !== queue.namespace)
    return `The server uses the Temporal namespace ${queue.namespace}, and this worker uses ${namespace}.`
  const other = await findOnlineWorker(store, name)
  return other && other.place !== place
    ? `A worker named ${name} is running in ${other.place}. Choose another --name, or wait ${WORKER_TIMEOUT_MS / 1000} s if it has just been killed.`
    : null
}

export const takeHeartbeat = ({ ports, queue }: Server, worker: Heartbeat): Fallible<Inbox[]> => {
  const { store } = ports
  const register = (): Promise<void> =>
    worker.leaving ? store.keyValues.remove('worker', worker.name) : saveWorker(store, worker)
  const readInbox = ({ token, afterSeq }: Heartbeat['turns'][number]): Fallible<Inbox> =>
    pipe(
      turnOfToken(ports, token, 'cached'),
      TE.map((turn) => ({
        token,
        messages: turn ? inboxOf(turn.task, turn.id, afterSeq) : [{ type: 'stop', seq: afterSeq }],
      })),
    )
  return pipe(
    fromPromise(() => whyRefused({ ports, queue }, worker)),
    TE.flatMap((problem) => (problem ? fail('unusable', problem) : fromPromise(register))),
    TE.flatMap(() => TE.traverseArray(readInbox)(worker.turns)),
    TE.map((inboxes) => inboxes.filter(({ messages }) => messages.length > 0)),
  )
}

/** Begins the turn, and gives the worker what it needs to run it. */
export const takeClaim = (ports: AllPorts, { ticket, ...claim }: Claim): Fallible<Assignment> => {
  const { tasks, store, server } = ports
  const { taskId, ...turn } = ticket
  const open = tasks.open(taskId, server.stopping)
  return pipe(
    // A clone comes first and outlasts the request, since the worker may give up waiting for it.
    open,
    TE.flatMap(() => tasks.execute(taskId, { type: 'ClaimTurn', ...turn, ...claim })),
    TE.flatMap(() => open),
    TE.flatMap((task) => {
      const handoff = runningHandoff(task, turn)
      const worktree = handoff && worktreeOf(task, handoff.worktree)
      if (!handoff || !worktree?.snapshot) return TE.fromEither(turnIsOver)
      const { path, branch, base, snapshot } = worktree
      return pipe(
        TE.Do,
        TE.apS('request', turnRequest(ports, task, handoff)),
        TE.apS('config', readConfig(ports, task.repoPath)),
        TE.apS('sandbox', task.sandbox ? readSandboxSettings(ports, task.repoPath) : skip),
        TE.apS('settings', fromPromise(store.readSettings)),
        TE.map(({ request, config, sandbox, settings }) => ({
          token: turnToken(server.token, taskId, turn),
          request,
          sessionOn: handoff.sessionOn,
          silenceSeconds: settings.silenceSeconds,
          files: { address: task.repo, folder: basename(path), branch, base, snapshot },
          workingFolder: task.folder,
          attachments: task.attachments,
          setup: config?.setup ?? null,
          copy: config?.copy ?? [],
          sandbox,
        })),
      )
    }),
  )
}

/** False if the task has changed since the turn was read, so that the turn may be over. */
const append = async (store: Store, turn: RunningTurn, batch: ActivityBatch): Promise<boolean> => {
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
export const storeBatch = (ports: AllPorts, batch: ActivityBatch, again = false): Fallible<null> =>
  pipe(
    turnOfToken(ports, batch.token, again ? 'fresh' : 'cached'),
    TE.flatMap((turn) => fromPromise(async () => !turn || append(ports.store, turn, batch))),
    TE.flatMap((isDone) => (isDone ? TE.right(null) : storeBatch(ports, batch, true))),
  )
