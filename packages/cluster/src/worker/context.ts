import type { Machine } from '@baton/agents'
import type { TurnMessage } from '@baton/domain'
import type { Relay } from '@baton/process'
import type * as TE from 'fp-ts/lib/TaskEither.js'
import type { TurnWorkerOptions } from '../protocol/queue.js'
import type { Outbox } from './outbox.js'
import type { Send } from './servers.js'
import type { UseWorktree } from './worktree-cache.js'

export interface WorkerOptions extends TurnWorkerOptions {
  readonly version: string
  readonly dataDir: string
  readonly serverUrls: readonly string[]
  readonly token: string
  readonly snapshotMs: number
  readonly report: (error: unknown) => void
}

/** A turn's messages come with the replies to heartbeats, and to its own reports. */
export interface ClaimedTurn {
  /** The `seq` of the last message that it has had. */
  readonly readUpTo: () => number
  /** Passes on the messages that it has not had before. */
  readonly receive: (messages: readonly TurnMessage[]) => void
  /** Sends its files to a server, if they have changed. It is set while the program runs. */
  saveFiles?: TE.TaskEither<string, unknown>
}

/** What the parts of a worker share. */
export interface WorkerContext extends WorkerOptions {
  readonly send: Send
  readonly outbox: Outbox
  readonly useWorktree: UseWorktree
  readonly machine: Machine
  readonly toolRelay: Relay
  /** Why it could not make a sandbox when it started, or null. */
  readonly sandboxProblem: string | null
  /** The turns that it has claimed, by their tokens. */
  readonly turns: Map<string, ClaimedTurn>
  /** Also counts the turns that it is still claiming. */
  running: number
  draining: boolean
}
