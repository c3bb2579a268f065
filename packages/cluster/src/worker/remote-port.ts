// A turn's port on a worker: the same as on a server, but over HTTP.
import { randomUUID } from 'node:crypto'
import type { TurnResult } from '@baton/agents'
import type { TurnMessage } from '@baton/domain'
import { createPack, snapshotCachedWorktree, type CachedWorktree, type GitTask } from '@baton/git'
import { activityWriter, type Receipt, type TurnPort, type TurnReport } from '@baton/orchestrator'
import { keyedQueue } from '@baton/process'
import * as E from 'fp-ts/lib/Either.js'
import { pipe } from 'fp-ts/lib/function.js'
import * as TE from 'fp-ts/lib/TaskEither.js'
import * as t from 'io-ts'
import { ReportReply, TURN_IS_OVER } from '../protocol/messages.js'
import type { Assignment, ReportRequest, WorkerReport } from '../protocol/messages.js'
import type { ClaimedTurn, WorkerContext } from './context.js'
import { bytesOfReply, decodeReply, type Reply } from './servers.js'

export interface RemotePort extends TurnPort, ClaimedTurn {
  readonly fetchBytes: (path: 'pack' | 'attachment', body: unknown) => TE.TaskEither<string, Buffer>
  readonly isAllowedByRule: (host: string) => Promise<boolean>
  /** As `send`, with a failure as a value. A report that names a new snapshot brings its pack. */
  readonly sendReport: (
    report: TurnReport | WorkerReport,
    pack?: ReportRequest['pack'],
  ) => TE.TaskEither<string, Receipt | null>
}

/** It calls `stop` when a server says that the turn must stop. Requests end once `giveUp` aborts. */
export const remotePort = (
  { send, outbox, report }: WorkerContext,
  { token }: Assignment,
  stop: () => void,
  giveUp: AbortSignal,
): RemotePort => {
  const listeners = new Set<(message: TurnMessage) => void>()
  /** Messages may come while the files are still being fetched, before anything listens. */
  const received: TurnMessage[] = []
  let readUpTo = 0
  const receive: RemotePort['receive'] = (messages) => {
    if (messages.some(({ type }) => type === 'stop')) return stop()
    for (const message of messages.filter((it) => it.seq > readUpTo)) {
      readUpTo = Math.max(readUpTo, message.seq)
      received.push(message)
      listeners.forEach((listener) => listener(message))
    }
  }

  const post = (path: string, body: unknown): TE.TaskEither<string, Reply> =>
    pipe(
      send(`/worker/${path}`, token, JSON.stringify(body), giveUp),
      TE.tapIO((reply) => () => reply.status === TURN_IS_OVER && stop()),
    )

  // Reports go one at a time, so that they arrive in order.
  const reports = keyedQueue()
  const sendReport: RemotePort['sendReport'] = (report, pack) => () =>
    reports(
      token,
      pipe(
        post('report', { report, key: randomUUID(), afterSeq: readUpTo, pack }),
        TE.flatMapEither((reply) =>
          reply.status === TURN_IS_OVER ? E.right(null) : decodeReply(ReportReply, reply),
        ),
        TE.tapIO((receipt) => () => receive(receipt?.messages ?? [])),
      ),
    )

  let batches = 0
  const appendActivity = (events: readonly object[]): Promise<void> =>
    outbox({ token, number: ++batches, events }, giveUp)

  return {
    readUpTo: () => readUpTo,
    receive,
    subscribe: (listener) => {
      received.forEach((message) => listener(message))
      listeners.add(listener)
      return () => void listeners.delete(listener)
    },
    sendReport,
    send: (turnReport) =>
      sendReport(turnReport)().then(E.getOrElseW((error) => (report(error), null))),
    activity: activityWriter({ appendActivity }, report, giveUp),
    isAllowedByRule: (host) =>
      TE.flatMapEither(post('host', host), (reply) => decodeReply(t.boolean, reply))().then(
        E.getOrElse(() => false),
      ),
    fetchBytes: (path, body) => TE.flatMapEither(post(path, body), bytesOfReply),
  }
}

export const endOfTurn = (result: TurnResult, snapshot: string | null): WorkerReport => ({
  type: 'EndTurn',
  ...result,
  checkpoint: result.checkpoint ?? null,
  snapshot,
})

/** With a `result`, it ends the turn too. Without one, it does nothing if no file has changed. */
type SendFiles = (result?: TurnResult) => TE.TaskEither<string, unknown>

/** Sends a turn's files to the servers, each time as a pack of what has changed since the last. */
export const fileSender = (
  port: RemotePort,
  worktree: CachedWorktree,
  signal: AbortSignal,
): SendFiles => {
  const inOrder = keyedQueue()
  let lastSent = worktree.snapshot

  const packOf = (commit: string): GitTask<ReportRequest['pack']> => {
    if (commit === lastSent) return TE.right(null)
    const pack = createPack(worktree.repo, { commit, known: [lastSent] }, signal)
    return TE.map((bytes: Buffer) => ({ commit, base64: bytes.toString('base64') }))(pack)
  }

  const snapshotAndSend: SendFiles = (result) =>
    pipe(
      snapshotCachedWorktree({ ...worktree, snapshot: lastSent }, signal),
      TE.bindTo('snapshot'),
      TE.bind('pack', ({ snapshot }) => packOf(snapshot)),
      TE.mapLeft(({ detail }) => detail),
      TE.flatMap(({ snapshot, pack }) => {
        if (result) return port.sendReport(endOfTurn(result, snapshot), pack)
        if (!pack) return TE.right(null)
        const sent = port.sendReport({ type: 'NoteSnapshot', snapshot }, pack)
        return TE.tapIO(sent, (receipt) => () => (lastSent = receipt ? snapshot : lastSent))
      }),
    )

  return (result) => () => inOrder('files', () => snapshotAndSend(result)())
}
