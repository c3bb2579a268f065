import type { Agent, HandoffRecord, Permission, Usage } from '@baton/shared'
import type { GraphNode } from '@baton/shared/internal'
import type { AttachmentsState } from '../attachments/attachments.js'
import type { BudgetsState } from '../budgets/budgets.js'
import type { OfType } from '../stream/facts.js'
import type { Stack } from '../stream/stack.js'
import type { TaskInfo } from '../tasks/state.js'
import type { WorktreesState } from '../worktrees/state.js'
import type { HandoffFact } from './facts.js'
import type { Ending, Intent, Role, StepCall, StopReason, TurnMessage } from './values.js'

type HandoffPaused = OfType<HandoffFact, 'HandoffPaused'>

/** Where an open handoff stands. */
export type Stage =
  | { readonly type: 'queued'; readonly whyNoWorker: string | null }
  | RunningStage
  // Between two turns. It stays idle while the agents that it called are working.
  | { readonly type: 'idle'; readonly ending: Ending }
  | { readonly type: 'asking'; readonly questionId: string; readonly questions: readonly string[] }
  | ({ readonly type: 'paused' } & Pick<HandoffPaused, 'reason' | 'detail' | 'until'>)

export interface RunningStage {
  readonly type: 'running'
  /** Since when its time counts against the budget. Null while it waits for a permission. */
  readonly since: string | null
  readonly usage: Usage
  /** The permissions that the user has yet to decide. */
  readonly permissions: readonly Permission[]
  readonly inbox: Stack<TurnMessage>
}

export interface TranscriptMessage {
  readonly to: 'agent' | 'baton'
  readonly text: string
}

/** The conversation as an event-stream program is told it. */
export interface Dialogue {
  /** Counts the user's messages. */
  readonly turnNumber: number
  readonly entryNode: GraphNode | null
  readonly turns: Stack<{ readonly role: 'human' | 'entry_agent'; readonly content: string }>
}

export interface Handoff {
  readonly index: number
  /** What the API shows of it. */
  readonly record: Omit<HandoffRecord, 'state'>
  readonly role: Role
  readonly agent: Agent
  readonly depth: number
  readonly call: StepCall | null
  readonly phaseIndex: number | null
  /** The parallel worktree that it works in, or null for the task's own. */
  readonly worktree: string | null
  readonly stage: Stage
  /** How many turns have begun. A turn's result must name the latest. */
  readonly attempt: number
  /** The program's own id for the conversation, and the machine that holds it. */
  readonly session: string | null
  readonly sessionOn: string | null
  /** Set when a worker took the latest turn. */
  readonly claim: string | null
  readonly transcript: Stack<TranscriptMessage>
  readonly dialogue: Dialogue
  /** What the agent was last asked to do. A notice to try again does not replace it. */
  readonly request: string
  /** The latest turn's calls of Baton's tools that have not been acted on yet. */
  readonly intents: readonly Intent[]
  /** When the latest turn called one of Baton's tools. From then it has a limited time to end. */
  readonly graceFrom: string | null
  /** The closed handoffs that the latest turn asked for. */
  readonly results: readonly Handoff['record'][]
  /** The user's reason for denying a permission, which the agent has yet to be told. */
  readonly untoldDenial: string | null
  readonly stopReason: StopReason | null
  /** True once the task was cancelled or completed over it. It closes when its program has ended. */
  readonly abandoned: boolean
  /** Crashes and quota pauses since a turn last finished. */
  readonly crashes: number
  readonly quotaPauses: number
  readonly triedAgents: readonly string[]
}

/** An agent at work inside the event-stream program of the handoff `ownerIndex`. */
export interface OpenNode {
  readonly handoff: Handoff
  readonly ownerIndex: number
}

/** The agent that the user last chose, which gets their messages. */
export type MainAgent = Omit<OfType<HandoffFact, 'AgentChosen'>, 'type'>

export interface HandoffsState extends TaskInfo, AttachmentsState, WorktreesState, BudgetsState {
  readonly mainAgent: MainAgent | null
  readonly openHandoffs: readonly Handoff[]
  readonly closedHandoffs: Stack<Handoff>
  readonly openNodes: readonly OpenNode[]
  /** Nodes included. */
  readonly handoffCount: number
  /** The user's messages that no agent has been given yet. */
  readonly queuedMessages: readonly string[]
  /** Whether queued messages may open a new handoff. After a failure or a cancel they wait. */
  readonly deliversMessages: boolean
}

export const initialHandoffs = {
  mainAgent: null,
  openHandoffs: [],
  closedHandoffs: null,
  openNodes: [],
  handoffCount: 0,
  queuedMessages: [],
  deliversMessages: false,
} satisfies Partial<HandoffsState>
