// A turn's port on a worker: the same as on a server, but over HTTP.
import { randomUUID } from 'node:crypto'
import { activityWriter, type Receipt, type TurnPort, type TurnReport } from '@baton/orchestrator'
import { keyedQueue } from '@baton/process'
import * as E from 'fp-ts/lib/Either.js'
import { pipe } from 'fp-ts/lib/function.js'
import * as TE from 'fp-ts/lib/TaskEither.js'
import { ReportReply, TURN_IS_OVER } from '../protocol/messages.js'
import type { ReportRequest, WorkerReport } from '../protocol/messages.js'
import type { Inbox, WorkerContext } from './context.js'
import { bytesOfReply, decodeReply, type Reply } from './servers.js'

export interface RemotePort extends TurnPort {
  readonly fetchBytes: (path: 'pack' | 'attachment', body: unknown) => TE.TaskEither<string, Buffer>
  /** As `send`, with a failure as a value. A report that names a new snapshot brings its pack. */
  readonly sendReport: (
    report: TurnReport | WorkerReport,
    pack?: ReportRequest['pack'],
  ) => TE.TaskEither<string, Receipt | null>
}

/** Requests are given up once `giveUp` aborts. */
export const remotePort = (
  { servers, outbox, report }: WorkerContext,
  token: string,
  inbox: Inbox,
  giveUp: AbortSignal,
): RemotePort => {
  const post = (path: string, body: unknown): TE.TaskEither<string, Reply> =>
    pipe(
      servers.send(`/worker/${path}`, token, JSON.stringify(body), giveUp),
      TE.tapIO(
        ({ status }) =>
          () =>
            status === TURN_IS_OVER && inbox.receive([{ type: 'stop', seq: 0 }]),
      ),
    )

  // Reports go one at a time, so that they arrive in order.
  const reports = keyedQueue()
  const sendReport: RemotePort['sendReport'] = (report, pack) => () =>
    reports(
      token,
      pipe(
        post('report', { report, key: randomUUID(), afterSeq: inbox.readUpTo(), pack }),
        TE.flatMapEither((reply) =>
          reply.status === TURN_IS_OVER ? E.right(null) : decodeReply(ReportReply, reply),
        ),
        TE.tapIO((receipt) => () => inbox.receive(receipt?.messages ?? [])),
      ),
    )

  let batches = 0
  const appendActivity = (events: readonly object[]): Promise<void> =>
    outbox({ token, number: ++batches, events }, giveUp)

  return {
    sendReport,
    send: (turnReport) =>
      sendReport(turnReport)().then(E.getOrElseW((error) => (report(error), null))),
    subscribe: inbox.subscribe,
    activity: activityWriter({ appendActivity }, report, giveUp),
    fetchBytes: (path, body) => TE.flatMapEither(post(path, body), bytesOfReply),
  }
}
