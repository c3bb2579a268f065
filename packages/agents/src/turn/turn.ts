import type { Environment, ProcessScope, Program } from '@baton/process'
import { Agent, type Usage } from '@baton/shared'
import { Count, nullable, oneOf, struct, tagged, Timestamp } from '@baton/shared/internal'
import type { GraphNode, NodeStart, NodeStop, PhaseEventType } from '@baton/shared/internal'
import * as t from 'io-ts'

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
  input: t.string,
  /** The program's id for the conversation to continue. */
  session: nullable(t.string),
  readOnly: t.boolean,
  /** What is left of the task's budget, for a program that can stop itself there. */
  maxCostUsd: nullable(t.number),
  /** Whether the repository's own settings for the program, which can run code, may load. */
  trustedRepo: t.boolean,
})

/** One run of one agent program. */
export interface TurnRequest extends t.TypeOf<typeof PortableRequest> {
  readonly cwd: string
  readonly mcp: { readonly url: string; readonly token: string }
}

export interface Activity {
  readonly type: PhaseEventType
  readonly content: string
  readonly metadata?: Readonly<Record<string, unknown>>
  readonly raw?: string
  /** For a node's activity, the node's handoff. */
  readonly handoffIndex?: number
}

export interface PermissionRequest {
  readonly tool: string
  /** The exact command or path. */
  readonly detail: string
}

/** `message` is for the agent. With `hasUserReason` it holds the user's words, and must reach it. */
export type Verdict =
  | { readonly allowed: true }
  | { readonly allowed: false; readonly message: string; readonly hasUserReason: boolean }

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
  /** The turn's usage so far. */
  readonly reportUsage: (usage: Usage) => void
  readonly requestPermission: (request: PermissionRequest) => Promise<Verdict>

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

/** How to run a turn with one kind of program. `runTurn` calls these in order. */
export interface Provider {
  /** Why the turn must not start, or null. */
  readonly findProblem?: (turn: Turn) => string | null
  readonly command: (turn: Turn) => Command | Promise<Command>
  /** Gives the running program its input, and follows it until the turn is over. */
  readonly talk: (turn: Turn, program: Program) => Promise<TurnResult>
}
