// What a program can be asked between turns. No query calls a model, or changes a conversation.
import type { Environment, ProcessScope } from '@baton/process'
import type { CommandInfo, ModelInfo, SessionInfo } from '@baton/shared/internal'
import type * as E from 'fp-ts/lib/Either.js'
import type { Activity } from './turn.js'

/** What a query works with. Its files and programs last only as long as the query. */
export interface Query extends ProcessScope {
  /** A worktree, the user's checkout, or a folder with nothing in it. */
  readonly cwd: string
  readonly checkout: string | null
  /** Whether the settings in those folders, which can run code, may load. */
  readonly trustedRepo: boolean
  readonly env: Environment
}

/** One message of the user's, and all that the agent did until the next. */
export interface Exchange {
  readonly startedAt: string
  readonly input: string
  /** The agent's last message. */
  readonly output: string
  readonly model: string | null
  /** As a turn would have emitted it. */
  readonly activity: readonly Activity[]
  /** As in a turn's result. Null where the program cannot copy a conversation up to here. */
  readonly checkpoint: string | null
}

export interface PastSession {
  readonly title: string
  /** Oldest first. */
  readonly exchanges: readonly Exchange[]
}

interface Conversation {
  readonly session: string
  readonly forkAt: string | null
  readonly model: string | null
  readonly effort: string | null
}

/** A failure is a sentence for the user. */
export type Answer<A> = Promise<E.Either<string, A>>

/** A provider has the queries that its capabilities promise. */
export interface ProgramQueries {
  readonly listModels?: (query: Query) => Answer<readonly ModelInfo[]>
  readonly listCommands?: (query: Query) => Answer<readonly CommandInfo[]>
  /** The conversations that were held in `cwd`. */
  readonly listSessions?: (query: Query) => Answer<readonly Omit<SessionInfo, 'provider'>[]>
  /** Reads one of those. `session` comes from outside, so it may be any text. */
  readonly readSession?: (query: Query, session: string) => Answer<PastSession>
  /**
   * The command that opens a conversation in the program's own terminal, in `cwd`. With `forkAt` it
   * opens a copy. `session` names the conversation that will hold what happens there.
   */
  readonly terminalCommand?: (
    query: Query,
    conversation: Conversation,
  ) => Answer<{ readonly argv: readonly string[]; readonly session: string }>
}
