import type { Agent, Usage } from '@baton/shared'
import type { GraphNode, PhaseEventType } from '@baton/shared/internal'
import type { Program } from './process/program.js'

export type Environment = Readonly<Record<string, string | undefined>>

/** One run of one agent program. */
export interface TurnRequest {
  readonly taskId: string
  readonly handoffIndex: number
  /** From 1 within a handoff. */
  readonly turn: number
  /** From 1 within a conversation, counting the user's messages. */
  readonly turnNumber: number
  readonly agent: Agent
  readonly instructions: string
  readonly input: string
  /** The conversation to continue. */
  readonly session: string | null
  readonly cwd: string
  readonly readOnly: boolean
  /** What is left of the task's budget, for a program that can stop itself there. */
  readonly maxCostUsd: number | null
  /** Whether the repository's own settings for the program, which can run code, may load. */
  readonly trustedRepo: boolean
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

export type Verdict =
  | { readonly allowed: true }
  | {
      readonly allowed: false
      /** What to tell the agent. */
      readonly reason: string
      /** The part of it that the user wrote. */
      readonly usersReason: string | null
    }

/** What a turn tells and asks the one who started it. None of these functions rejects. */
export interface TurnHost {
  readonly signal: AbortSignal
  readonly emit: (activity: Activity) => void
  /** Resolves when there is room for more activity. */
  readonly room: () => Promise<void>
  /** The program wrote something. */
  readonly heard: () => void
  readonly session: (id: string) => void
  /** The turn's usage so far. */
  readonly usage: (usage: Usage) => void
  readonly permit: (request: PermissionRequest) => Promise<Verdict>

  // These are for a program that has agents of its own inside it.
  readonly graph: (nodes: readonly GraphNode[]) => void
  /** Gives the node's `handoffIndex`, or null when it was not recorded. */
  readonly startNode: (start: {
    node: GraphNode
    input: string
    parentIndex: number | null
    opens: boolean
  }) => Promise<number | null>
  readonly stopNode: (stop: {
    nodeIndex: number
    output: string
    error: string | null
    told: boolean
  }) => Promise<void>
  readonly conclude: (status: 'complete' | 'failed', summary: string) => Promise<void>
}

export type TurnEnding =
  // `unsaid` is the user's reason for a denial, where the program had no way to be told it.
  | { readonly type: 'finished'; readonly unsaid: string | null }
  | { readonly type: 'forgot' | 'stopped' | 'spent' }
  | { readonly type: 'failed'; readonly error: string }
  | { readonly type: 'quota'; readonly error: string; readonly retryAt: string | null }

export interface TurnResult {
  readonly ending: TurnEnding
  readonly output: string
  readonly usage: Usage
}

/** What a provider works with. */
export interface Turn extends TurnRequest {
  readonly host: TurnHost
  readonly env: Environment
  /** Writes a file that only the user can read and that goes with the turn. Gives its path. */
  readonly writeFile: (name: string, text: string) => Promise<string>
  readonly launch: (argv: readonly string[], env?: Environment) => Promise<Program>
}

export type Provider = (turn: Turn) => Promise<TurnResult>
