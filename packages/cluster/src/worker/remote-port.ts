// A turn's port on a worker: the same as on a server, but over HTTP.
import { randomUUID } from 'node:crypto'
import type { TurnMessage } from '@baton/domain'
import { activityWriter, type Receipt, type TurnPort, type TurnReport } from '@baton/orchestrator'
import { keyedQueue } from '@baton/process'
import * as E from 'fp-ts/lib/Either.js'
import { pipe } from 'fp-ts/lib/function.js'
import * as TE from 'fp-ts/lib/TaskEither.js'
import { ReportReply, TURN_IS_OVER } from '../protocol/messages.js'
import type { Assignment, ReportRequest, WorkerReport } from '../protocol/messages.js'
import type { ClaimedTurn, WorkerContext } from './context.js'
import { bytesOfReply, decodeReply, type Reply } from './servers.js'

export interface RemotePort extends TurnPort, ClaimedTurn {
  readonly fetchBytes: (path: 'pack' | 'attachment', body: unknown) => TE.TaskEither<string, Buffer>
  /** As `send`, with a failure as a value. A report that names a new snapshot brings its pack. */
  readonly sendReport: (
    report: TurnReport | WorkerReport,
    pack?: ReportRequest['pack'],
  ) => TE.TaskEither<string, Receipt | null>
}

/** It calls `stop` when a server says that the turn must stop. Requests end once `giveUp` aborts. */
export const remotePort = (
  { send, outbox, report }: WorkerContext,
  { token, seq }: Assignment,
  stop: () => void,
  giveUp: AbortSignal,
): RemotePort => {
  const listeners = new Set<(message: TurnMessage) => void>()
  let readUpTo = seq
  const receive: RemotePort['receive'] = (messages) => {
    if (messages.some(({ type }) => type === 'stop')) return stop()
    for (const message of messages.filter((it) => it.seq > readUpTo)) {
      readUpTo = Math.max(readUpTo, message.seq)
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
    subscribe: (listener) => (listeners.add(listener), () => void listeners.delete(listener)),
    sendReport,
    send: (turnReport) =>
      sendReport(turnReport)().then(E.getOrElseW((error) => (report(error), null))),
    activity: activityWriter({ appendActivity }, report, giveUp),
    fetchBytes: (path, body) => TE.flatMapEither(post(path, body), bytesOfReply),
  }
}
