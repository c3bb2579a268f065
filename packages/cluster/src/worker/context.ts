import type { Machine } from '@baton/agents'
import type { TurnMessage } from '@baton/domain'
import type { TurnPort } from '@baton/orchestrator'
import type * as TE from 'fp-ts/lib/TaskEither.js'
import type { Outbox } from './outbox.js'
import type { Servers } from './servers.js'
import type { WorktreeCache } from './worktree-cache.js'

/** A turn's messages, which come with the replies to heartbeats and to its own reports. */
export interface Inbox extends Pick<TurnPort, 'subscribe'> {
  readonly readUpTo: () => number
  /** Passes on the messages that it has not had before. */
  readonly receive: (messages: readonly TurnMessage[]) => void
}

export const createInbox = (startSeq: number): Inbox => {
  const listeners = new Set<(message: TurnMessage) => void>()
  let readUpTo = startSeq
  return {
    readUpTo: () => readUpTo,
    subscribe: (listener) => (listeners.add(listener), () => void listeners.delete(listener)),
    receive: (messages) => {
      for (const message of messages.filter(({ type, seq }) => type === 'stop' || seq > readUpTo)) {
        readUpTo = Math.max(readUpTo, message.seq)
        listeners.forEach((listener) => listener(message))
      }
    },
  }
}

export interface ClaimedTurn {
  readonly inbox: Inbox
  /** Sends its files to a server, if they have changed. It is set while the program runs. */
  saveFiles?: TE.TaskEither<string, unknown>
}

/** What the parts of a worker share. */
export interface WorkerContext {
  readonly name: string
  readonly token: string
  readonly servers: Servers
  readonly worktrees: WorktreeCache
  readonly machine: Machine
  readonly mcpUrl: string
  readonly outbox: Outbox
  /** The turns that it is running, by their tokens. */
  readonly turns: Map<string, ClaimedTurn>
  readonly snapshotMs: number
  readonly report: (error: unknown) => void
}
