// A running turn's way to the core, over HTTP.
import { randomUUID } from 'node:crypto'
import {
  activityWriter,
  keyedQueue,
  pause,
  protocol,
  type TurnLink,
} from '@baton/orchestrator/for-cluster'
import { valueIn, type Reply } from './servers.js'

const DECISION_POLL_MS = 500

/** The answer to whatever an attempt sends once it is over. */
export const STALE = 409

export type Post = (path: string, body: unknown) => Promise<Reply>

export interface Line extends TurnLink {
  readonly post: Post
  /** With a pack, for a report that names a snapshot. */
  readonly tell: (report: object, pack?: Buffer | null) => ReturnType<TurnLink['send']>
}

/** Reports go one at a time, in order, each under a key that makes it safe to send again. */
export const lineFor = (
  post: Post,
  sendBatch: (batch: object) => Promise<void>,
  after: number,
  silenced: AbortSignal,
  report: TurnLink['report'],
): Line => {
  const inOrder = keyedQueue()
  let batches = 0
  const tell: Line['tell'] = (said, pack) =>
    inOrder('reports', async () => {
      const reply = await post('report', {
        report: said,
        key: randomUUID(),
        pack: pack?.toString('base64'),
      })
      return reply.status === STALE ? null : valueIn(protocol.Receipt, reply)
    })
  const appendActivity = (events: readonly object[]): Promise<void> =>
    sendBatch({ number: ++batches, events })
  return {
    post,
    tell,
    report,
    send: tell,
    activity: activityWriter({ appendActivity }, report, silenced),
    decision: async (permissionId, signal) => {
      for (await pause(50, signal); !signal.aborted; await pause(DECISION_POLL_MS, signal)) {
        const ruling = await post('decision', { permissionId, after })
          .then((reply) => valueIn(protocol.Ruling, reply))
          .catch(() => null)
        if (ruling) return ruling
      }
      return null
    },
  }
}
