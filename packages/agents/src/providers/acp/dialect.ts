// What differs between the programs that speak the Agent Client Protocol (ACP).
import type { ContentBlock } from '@agentclientprotocol/sdk'
import type { Usage } from '@baton/shared'
import type { CommandInfo } from '@baton/shared/internal'
import type { Login, ProviderError } from '../../turn/endings.js'
import type { Turn, Verdict } from '../../turn/turn.js'
import type { TypedCommand } from '../../turn/typed.js'
import type { Call } from './tool-calls.js'

/** What the program's own record says about a turn that is over. */
export interface TurnRecord {
  /** Used when the protocol's reply has no usage that can be relied on. */
  readonly usage: Usage
  readonly checkpoint: string | null
  /** The HTTP status of the error that ended the turn. */
  readonly status?: number | null
}

/** Does for one turn what the protocol cannot, by means that only this program has. */
export interface Companion {
  /** Replaces the list that the protocol gives. */
  readonly listCommands?: () => Promise<readonly CommandInfo[]>
  /** The message that stands for a command which the program runs only in its terminal, or null. */
  readonly expandCommand?: (command: TypedCommand) => Promise<string | null>
  /** Adds a message to the conversation, without calling the model. */
  readonly addMessage?: (blocks: readonly ContentBlock[]) => Promise<void>
  /** Adds what the protocol left out of a tool call that has ended. It never rejects. */
  readonly completeCall?: (call: Call) => Promise<Call>
  /** Where a command will run, if its input names no folder. Null if that cannot be told. */
  readonly folderOf?: (call: Call) => string | null
  /** Decides a request for permission that is really something else. Null leaves it to the policy. */
  readonly decide?: (call: Call) => Promise<Verdict | null>
  /** Called once, however the turn ended. The program may be dead by then. It never rejects. */
  readonly finish: () => Promise<TurnRecord>
}

export interface Dialect {
  readonly login: Login
  /** Whether the agent's model and effort are chosen over the protocol. */
  readonly choosesModel: boolean
  /** Reads a retried request from a line of the program's log. The protocol reports no retries. */
  readonly parseRetry: (line: string) => ProviderError | null
  /** Gives the id of a copy of `session` that ends at `checkpoint`, or null if none can be made. */
  readonly copySession?: (session: string, checkpoint: string) => Promise<string | null>
  readonly startCompanion?: (turn: Turn, session: string) => Promise<Companion>
}

/** Understands a line such as "Attempt 1 failed with status 429. Retrying". */
export const parseStatusRetry = (line: string): ProviderError | null => {
  const status = Number(/status:? ([45]\d\d)\b.*retry/i.exec(line)?.[1])
  return status ? { message: `the model server answered ${status}`, status } : null
}
