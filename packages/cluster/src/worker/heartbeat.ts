// Tells the servers of this worker, and brings back the messages for its turns.
import { pause } from '@baton/orchestrator'
import * as E from 'fp-ts/lib/Either.js'
import { pipe } from 'fp-ts/lib/function.js'
import * as TE from 'fp-ts/lib/TaskEither.js'
import { Inboxes, type Heartbeat } from '../protocol/messages.js'
import type { WorkerContext } from './context.js'
import { decodeReply } from './servers.js'

const HEARTBEAT_MS = 1000
const REPLY_WAIT_MS = 5000

export interface Heartbeats {
  /** A Left is one clear line for the user. A worker that is `leaving` is taken off the list. */
  readonly send: (leaving: boolean) => TE.TaskEither<string, void>
  /** Sends one each second until the signal aborts, and then a last one as leaving. */
  readonly keepSending: (signal: AbortSignal) => Promise<void>
}

export const heartbeatsOf = (
  { servers, token, turns, report }: Pick<WorkerContext, 'servers' | 'token' | 'turns' | 'report'>,
  describe: () => Omit<Heartbeat, 'leaving' | 'turns'>,
): Heartbeats => {
  const send: Heartbeats['send'] = (leaving) => () => {
    const running = [...turns].map(([token, { inbox }]) => ({ token, afterSeq: inbox.readUpTo() }))
    const body = JSON.stringify({ ...describe(), leaving, turns: running })
    return pipe(
      servers.send('/worker/heartbeat', token, body, AbortSignal.timeout(REPLY_WAIT_MS)),
      TE.flatMapEither((reply) =>
        reply.status === 401
          ? E.left("The server refused the token. Set BATON_TOKEN to the servers' own.")
          : decodeReply(Inboxes, reply),
      ),
      TE.map((inboxes) =>
        inboxes.forEach(({ token, messages }) => turns.get(token)?.inbox.receive(messages)),
      ),
    )()
  }
  return {
    send,
    keepSending: async (signal) => {
      // After one miss the next heartbeat goes to another server, so only a second miss is reported.
      for (let misses = 0, leaving = false; !leaving;) {
        await pause(HEARTBEAT_MS, signal)
        leaving = signal.aborted
        const sent = await send(leaving)()
        if (E.isLeft(sent) && misses === 1) report(sent.left)
        if (E.isRight(sent) && misses > 1) report('The servers take work again.')
        misses = E.isLeft(sent) ? misses + 1 : 0
      }
    },
  }
}
