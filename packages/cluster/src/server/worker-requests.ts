// What a server does for a worker's request. Any server can serve any turn, so nothing is kept in memory.
import { basename } from 'node:path'
import { inboxOf, runningHandoff, turnIsOver } from '@baton/domain'
import { createPack, existingCommits, receivePack } from '@baton/git'
import {
  endTurnCommand,
  executeOnce,
  fail,
  findOnlineWorker,
  fromPromise,
  isFault,
  readConfig,
  receiptFor,
  saveWorker,
  turnOfToken,
  turnRequest,
  turnToken,
  WORKER_TIMEOUT_MS,
  worktreeOf,
} from '@baton/orchestrator'
import type { AllPorts, Fallible, RunningTurn } from '@baton/orchestrator'
import { pipe } from 'fp-ts/lib/function.js'
import * as TE from 'fp-ts/lib/TaskEither.js'
import type * as t from 'io-ts'
import type {
  Assignment,
  Claim,
  Heartbeat,
  Inboxes,
  PackRequest,
  ReportReply,
  ReportRequest,
} from '../protocol/messages.js'
import type { TurnQueue } from '../protocol/queue.js'

/** A name leads a task's turns back to its worker, so no two running workers may share one. */
const whyWorkerDoesNotFit = async (
  { store, server }: AllPorts,
  queue: TurnQueue,
  worker: Heartbeat,
): Promise<string | null> => {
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

export const takeHeartbeat = (
  ports: AllPorts,
  queue: TurnQueue,
  worker: Heartbeat,
): Fallible<t.TypeOf<typeof Inboxes>> => {
  const { store } = ports
  const readInbox = ({
    token,
    afterSeq,
  }: Heartbeat['turns'][number]): Fallible<t.TypeOf<typeof Inboxes>[number]> =>
    pipe(
      turnOfToken(ports, token, 'cached'),
      TE.map((turn) => ({
        token,
        messages: turn ? inboxOf(turn.task, turn.id, afterSeq) : [{ type: 'stop', seq: afterSeq }],
      })),
    )
  return pipe(
    fromPromise(() => whyWorkerDoesNotFit(ports, queue, worker)),
    TE.flatMap((problem) =>
      problem
        ? fail('unusable', problem)
        : fromPromise(() =>
            worker.leaving
              ? store.keyValues.remove('worker', worker.name)
              : saveWorker(store, worker),
          ),
    ),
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
        TE.apS('settings', fromPromise(store.readSettings)),
        TE.map(({ request, config, settings }) => ({
          token: turnToken(server.token, taskId, turn),
          seq: task.seq,
          request,
          sessionOn: handoff.sessionOn,
          silenceSeconds: settings.silenceSeconds,
          files: { address: task.repo, folder: basename(path), branch, base, snapshot },
          attachments: task.attachments,
          setup: config?.setup ?? null,
          copy: config?.copy ?? [],
        })),
      )
    }),
  )
}

export const takeReport = (
  ports: AllPorts,
  { task, handoff, id }: RunningTurn,
  { report, key, afterSeq, pack }: ReportRequest,
  signal: AbortSignal,
): Fallible<t.TypeOf<typeof ReportReply>> => {
  const receiveFiles = TE.flatMap(
    ports.tasks.open(task.id, ports.server.stopping),
    ({ repoPath }) => {
      if (!pack) return TE.right(undefined)
      const refs = { refFolder: task.id, label: `${id.handoffIndex}-${id.attempt}` }
      return receivePack(
        repoPath,
        { ...refs, commit: pack.commit, pack: Buffer.from(pack.base64, 'base64') },
        signal,
      )
    },
  )
  return pipe(
    pack || report.type === 'EndTurn' ? receiveFiles : TE.right(undefined),
    TE.flatMap(() =>
      fromPromise(async () =>
        report.type === 'EndTurn'
          ? endTurnCommand(ports, task, handoff, report)
          : { ...report, ...id },
      ),
    ),
    TE.flatMap((command) => executeOnce(ports, task.id, command, key)),
    TE.map((after) => ({ ...receiptFor(after), messages: inboxOf(after, id, afterSeq) })),
    // A refusal, such as for a turn that is over, is an answer. A fault makes the worker try again.
    TE.orElseW((failure) => (isFault(failure) ? TE.left(failure) : TE.right(null))),
  )
}

export const packFor = (
  { tasks, server }: AllPorts,
  { task }: RunningTurn,
  { commit, have }: t.TypeOf<typeof PackRequest>,
  signal: AbortSignal,
): Fallible<Buffer> =>
  TE.flatMap(tasks.open(task.id, server.stopping), ({ repoPath }) =>
    TE.flatMap(existingCommits(repoPath, have, signal), (known) =>
      createPack(repoPath, { commit, known }, signal),
    ),
  )
