import type { Agent, HandoffRecord, Permission, Usage } from '@baton/shared'
import type { GraphNode, ModelChoice, QuestionOptions } from '@baton/shared/internal'
import type { AttachmentsState } from '../attachments/attachments.js'
import type { BudgetsState } from '../budgets/budgets.js'
import type { ModelsState } from '../models/choice.js'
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
  | ({ readonly type: 'asking' } & TurnQuestion)
  | ({ readonly type: 'paused' } & Pick<HandoffPaused, 'reason' | 'detail' | 'until'>)

export interface TurnQuestion {
  readonly questionId: string
  readonly questions: readonly string[]
  readonly options: readonly QuestionOptions[]
}

/** A message of the user's that no agent has been given yet. `seq` is that of its fact. */
export interface QueuedMessage {
  readonly seq: number
  readonly text: string
  readonly typed: boolean
  /** The handoff whose turn it is to join. */
  readonly steers: number | null
}

export interface RunningStage {
  readonly type: 'running'
  /** Since when its time counts against the budget. Null while it waits for the user. */
  readonly since: string | null
  readonly usage: Usage
  /** The permissions that the user has yet to decide. */
  readonly permissions: readonly Permission[]
  /** What the program has asked by its own means, and waits to be told. */
  readonly question: TurnQuestion | null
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
  /** The program's name for the end of the latest turn. */
  readonly checkpoint: string | null
  /** Set while `session` must stay as it is. The next turn then makes a copy up to this checkpoint. */
  readonly forkAt: string | null
  /** True until a conversation that comes from another folder has been told so. */
  readonly hasMoved: boolean
  /** True until a conversation that began in the program's terminal has been told the instructions. */
  readonly lacksInstructions: boolean
  /** What the user had picked when it was opened. */
  readonly choice: ModelChoice | null
  /** Its first prompt, without any notice of edits by hand. */
  readonly firstPrompt: string
  /** The parts of the latest prompt that a person typed, and the pictures that go with them. */
  readonly expandable: { readonly typed: readonly string[]; readonly images: readonly string[] }
  /** The messages that are to join its turn. Those that do not get a turn of their own. */
  readonly steers: readonly QueuedMessage[]
  /** True when the user has steered it since it called `report_completion`. */
  readonly mayReplaceReport: boolean
  /** True when it was interrupted before its program was given the latest prompt. */
  readonly requestUnsent: boolean
  /** What the user changed between its turns, as pairs of snapshots. */
  readonly handEdits: readonly { readonly from: string; readonly to: string }[]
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
  /** The `seq` of its latest question. */
  readonly askedSeq: number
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

export interface HandoffsState
  extends TaskInfo, AttachmentsState, WorktreesState, BudgetsState, ModelsState {
  readonly mainAgent: MainAgent | null
  readonly openHandoffs: readonly Handoff[]
  readonly closedHandoffs: Stack<Handoff>
  readonly openNodes: readonly OpenNode[]
  /** Nodes included. */
  readonly handoffCount: number
  /** The messages that wait for the next turn. */
  readonly queuedMessages: readonly QueuedMessage[]
  /** The files that were edited by hand since an agent was last told. */
  readonly untoldEdits: { readonly files: readonly string[]; readonly hasMore: boolean }
  /** Set from a rewind until the user's conversation goes on, from `conversation` as it was then. */
  readonly rewoundTo: { readonly conversation: Handoff | null } | null
  /** True when the task's description was a rewound prompt, so that no agent may be told it. */
  readonly isBriefRewound: boolean
  /** The handoffs that were open at a moment which a rewind went back to, as they were then. */
  readonly cutHandoffs: readonly Handoff[]
  /** Whether queued messages may open a new handoff. After a failure or a cancel they wait. */
  readonly deliversMessages: boolean
  /** The start of what an agent last replied or reported. */
  readonly lastSaid: string | null
  /** The prompt that the user started the latest workflow with, if they gave one. */
  readonly workflowPrompt: string | null
}

export const noHandEdits = { files: [], hasMore: false }

export const initialHandoffs = {
  choice: null,
  untoldEdits: noHandEdits,
  rewoundTo: null,
  isBriefRewound: false,
  cutHandoffs: [],
  mainAgent: null,
  openHandoffs: [],
  closedHandoffs: null,
  openNodes: [],
  handoffCount: 0,
  queuedMessages: [],
  deliversMessages: false,
  lastSaid: null,
  workflowPrompt: null,
} satisfies Partial<HandoffsState>
