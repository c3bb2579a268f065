// Tells the servers of this worker, and brings back the messages for its turns.
import { hostname } from 'node:os'
import { pause } from '@baton/orchestrator'
import { list } from '@baton/shared/internal'
import * as E from 'fp-ts/lib/Either.js'
import { pipe } from 'fp-ts/lib/function.js'
import * as TE from 'fp-ts/lib/TaskEither.js'
import { Inbox, type Heartbeat } from '../protocol/messages.js'
import type { WorkerContext } from './context.js'
import { decodeReply } from './servers.js'

const HEARTBEAT_MS = 1000
const REPLY_WAIT_MS = 5000

/** A Left is one clear line for the user. A worker that is `leaving` is taken off the list. */
export const sendHeartbeat = (
  worker: WorkerContext,
  leaving: boolean,
): Promise<E.Either<string, void>> => {
  const { name, version, providers, capacity, running, draining, turns } = worker
  const heartbeat: Heartbeat = {
    name,
    version,
    providers,
    capacity,
    running,
    draining,
    leaving,
    namespace: worker.temporal.namespace,
    place: `${hostname()}:${worker.dataDir}`,
    turns: [...turns].map(([token, turn]) => ({ token, afterSeq: turn.readUpTo() })),
  }
  const body = JSON.stringify(heartbeat)
  return pipe(
    worker.send('/worker/heartbeat', worker.token, body, AbortSignal.timeout(REPLY_WAIT_MS)),
    TE.flatMapEither((reply) =>
      reply.status === 401
        ? E.left("The server refused the token. Set BATON_TOKEN to the servers' own.")
        : decodeReply(list(Inbox), reply),
    ),
    TE.map((inboxes) => inboxes.forEach((it) => turns.get(it.token)?.receive(it.messages))),
  )()
}

/** Sends one each second until the signal aborts, and then a last one as leaving. */
export const sendHeartbeats = async (worker: WorkerContext, signal: AbortSignal): Promise<void> => {
  // After one miss the next heartbeat goes to another server, so only a second miss is reported.
  for (let misses = 0, leaving = false; !leaving;) {
    await pause(HEARTBEAT_MS, signal)
    leaving = signal.aborted
    const sent = await sendHeartbeat(worker, leaving)
    if (E.isLeft(sent) && misses === 1) worker.report(sent.left)
    if (E.isRight(sent) && misses > 1) worker.report('The servers take work again.')
    misses = E.isLeft(sent) ? misses + 1 : 0
  }
}
