import type { Environment, Loan, ProcessScope, Program, Relay } from '@baton/process'
import { Agent, type Usage } from '@baton/shared'
import { Count, list, nullable, oneOf, struct, tagged, Timestamp } from '@baton/shared/internal'
import type { GraphNode, NodeStart, NodeStop, PhaseEventType } from '@baton/shared/internal'
import type { QuestionOptions } from '@baton/shared/internal'
import * as t from 'io-ts'
import type { ProgramNeeds, TaskSandbox } from './program-needs.js'
import type { ProgramQueries } from './queries.js'

const messageFields = {
  /** All of it must reach the model. */
  input: t.string,
  /**
   * The parts of `input` that a person typed. Only in these does a `/command` run, or is an `@file`
   * read. A part that begins with `/` is always the only one.
   */
  typed: list(t.string),
  /** Pictures to show the model, as paths relative to the working folder. `input` names them too. */
  images: list(t.string),
}

export type UserMessage = t.TypeOf<t.TypeC<typeof messageFields>>

/** What is asked of a turn, on whichever machine it runs. */
export const PortableRequest = struct({
  taskId: t.string,
  handoffIndex: Count,
  /** Counts this handoff's turns, from 1. */
  turn: Count,
  /** Counts the user's messages in the conversation, from 1. */
  turnNumber: Count,
  agent: Agent,
  instructions: t.string,
  ...messageFields,
  /** Baton's words for a conversation that has moved here from another folder. They go before `input`. */
  preface: t.string,
  /** The program's id for the conversation to continue. */
  session: nullable(t.string),
  /**
   * A `checkpoint` of that conversation. With one, the turn continues a copy that ends there, and
   * leaves the conversation itself as it is. If no copy can be made, the turn ends as `forgot`.
   */
  forkAt: nullable(t.string),
  readOnly: t.boolean,
  /** What is left of the task's budget, for a program that can stop itself there. */
  maxCostUsd: nullable(t.number),
  /** Whether the repository's own settings for the program, which can run code, may load. */
  trustedRepo: t.boolean,
})

/** One run of one agent program. */
export interface TurnRequest extends t.TypeOf<typeof PortableRequest> {
  readonly cwd: string
  /** The top of the worktree. `cwd` is that, or a folder inside it. */
  readonly worktree: string
  /** The user's checkout, which may have settings that git does not carry. Null on a worker. */
  readonly checkout: string | null
  readonly mcp: { readonly url: string; readonly token: string }
  /** Answers a request for `mcp.url` in this process. A sandbox has no other way to it. */
  readonly answerMcp: Relay['answer']
  /** The task's sandbox, to which the turn adds what its program needs. */
  readonly sandbox: TaskSandbox | null
}

export const SETUP_FIELDS = [
  'agent',
  'session',
  'forkAt',
  'readOnly',
  'trustedRepo',
  'cwd',
  'worktree',
  'checkout',
  'mcp',
] as const

/** The part of a request that decides what its program has in a sandbox. */
export type SetupRequest = Pick<
  TurnRequest,
  (typeof SETUP_FIELDS)[number] | 'answerMcp' | 'sandbox'
>

export interface Activity {
  readonly type: PhaseEventType
  readonly content: string
  readonly metadata?: Readonly<Record<string, unknown>>
  readonly raw?: string
  /** For a node's activity, the node's handoff. */
  readonly handoffIndex?: number
}

/** One command, file or host that a rule must cover. With no spelling, it takes a rule for the whole tool. */
export const Need = struct({ tool: t.string, spellings: list(t.string) })
export type Need = t.TypeOf<typeof Need>

export interface PermissionRequest {
  readonly tool: string
  /** The exact command or path. */
  readonly detail: string
  /** Where a command runs, if the program says. */
  readonly folder?: string | null
  /** What an edit changes. */
  readonly patch?: string | null
  /** It may go ahead unasked if the user's rules cover each of these. */
  readonly needs: readonly Need[]
}

/** `message` is for the agent. With `hasUserReason` it holds the user's words, and must reach it. */
export type Verdict =
  | { readonly allowed: true }
  | { readonly allowed: false; readonly message: string; readonly hasUserReason: boolean }

/** A message that the user wants the running turn to get at once. */
export interface Steer extends UserMessage {
  /**
   * Call this when the model has been given the message, and no sooner. Without the call, Baton
   * sends it again in a later turn, so the program must then not have kept it.
   */
  readonly confirm: () => void
}

export interface Question extends QuestionOptions {
  readonly question: string
}

/** How a running turn reports to whoever started it. None of these functions rejects. */
export interface TurnHost {
  readonly signal: AbortSignal
  readonly emit: (activity: Activity) => void
  /** Resolves when the host can take more activity. Until then the program is not read. */
  readonly waitForCapacity: () => Promise<void>
  /** The program wrote something, so it is not silent. */
  readonly reportAlive: () => void
  /** The id by which a later turn can continue the program's conversation. */
  readonly reportSession: (id: string) => void
  /** The model and effort that the turn runs with: as they were asked for, or else as the program says. */
  readonly reportModel: (model: string | null, effort: string | null) => void
  /** The turn's usage so far. */
  readonly reportUsage: (usage: Usage) => void
  /** Abort `withdrawn` when the program no longer wants the answer. */
  readonly requestPermission: (
    request: PermissionRequest,
    withdrawn?: AbortSignal,
  ) => Promise<Verdict>
  /** Waits for one answer to each question. Gives null when the turn stops, or on `withdrawn`. */
  readonly askUser: (
    questions: readonly Question[],
    withdrawn?: AbortSignal,
  ) => Promise<readonly string[] | null>
  /** Gives `listener` each message, in order, also those that came before this call. Call it once. */
  readonly onSteer: (listener: (steer: Steer) => void) => void

  // The rest is for an event-stream program, which has agents ("nodes") of its own inside it.
  readonly reportGraph: (nodes: readonly GraphNode[]) => void
  /** Gives the node's `handoffIndex`, or null when it was not recorded. */
  readonly startNode: (start: t.TypeOf<typeof NodeStart>) => Promise<number | null>
  readonly stopNode: (stop: t.TypeOf<typeof NodeStop>) => Promise<void>
  readonly reportCompletion: (status: 'complete' | 'failed', summary: string) => Promise<void>
}

export const TurnEnding = t.union([
  // `unsaid` holds the user's reasons for denials that could not be passed to the program.
  tagged('finished', { unsaid: nullable(t.string) }),
  // 'forgot': the program has lost the conversation. 'spent': it stopped itself at `maxCostUsd`.
  struct({ type: oneOf('forgot', 'stopped', 'spent') }),
  tagged('failed', { error: t.string }),
  tagged('quota', { error: t.string, retryAt: nullable(Timestamp) }),
])
export type TurnEnding = t.TypeOf<typeof TurnEnding>

export interface TurnResult {
  readonly ending: TurnEnding
  readonly output: string
  readonly usage: Usage
  /** Names the end of this turn in the program's conversation, however the turn ended. See `forkAt`. */
  readonly checkpoint?: string | null
}

/** What a provider works with. Its files and programs last only as long as the turn. */
export interface Turn extends TurnRequest, ProcessScope {
  readonly host: TurnHost
  readonly env: Environment
}

export interface Command {
  readonly argv: readonly string[]
  readonly env?: Environment
}

export type NeedsOf = (
  request: SetupRequest,
  sandbox: TaskSandbox,
  env: Environment,
) => Promise<ProgramNeeds>

/** How a turn leaves its program running for the next turn of the conversation `session`. */
export interface Keeper extends Pick<Loan, 'noteReady'> {
  readonly release: (session: string) => boolean
}

/** For a program that can stay running between turns. */
export interface Keeping {
  /** Changes with anything that the program reads only as it starts. Null if this turn needs a program of its own. */
  readonly describeSettings: (request: TurnRequest, env: Environment) => Promise<string | null>
  /** Where the conversation ends now, as a turn's `checkpoint` says it. */
  readonly readCheckpoint: (
    place: Pick<Turn, 'cwd' | 'env'>,
    session: string,
  ) => Promise<string | null>
}

/** How to run a turn with one kind of program. `runTurn` calls these in order. */
export interface Provider extends ProgramQueries {
  /** Why the turn must not start, or null. */
  readonly findProblem?: (turn: Turn) => string | null
  /** What the program must have in a sandbox. */
  readonly needs?: NeedsOf
  readonly command: (turn: Turn) => Command | Promise<Command>
  /** Gives the running program its input, and follows it until the turn is over. */
  readonly talk: (turn: Turn, program: Program, keeper?: Keeper) => Promise<TurnResult>
  readonly keeping?: Keeping
}
