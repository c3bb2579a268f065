import type { Agent } from '../records/agent.js'
import type { HandoffRecord } from '../records/handoff.js'
import type { Permission } from '../records/permission.js'
import type { Plan } from '../records/plan.js'
import type { Status } from '../records/status.js'
import type { Attachment, TaskSummary } from '../records/task.js'
import type { Budget, Usage } from '../records/usage.js'
import type { Executor, Phase, WorkflowRun } from './run-state.js'
import type { Call, Ending, GraphNode, Intent, Role, StopReason } from './fact.js'
import { findNewest, type Stack } from './stack.js'
import type { Files } from './files-state.js'

/** Where an open handoff stands. */
export type Step =
  | { readonly type: 'queued'; readonly unplaced?: string | null }
  | {
      readonly type: 'running'
      /** Since when its time counts against the budget. Null while it waits for a permission. */
      readonly since: string | null
      readonly permissions: readonly Permission[]
    }
  // Between turns. It stays here while the agents that it called are working.
  | { readonly type: 'idle'; readonly ending: Ending }
  | { readonly type: 'asking'; readonly questionId: string; readonly questions: readonly string[] }
  | {
      readonly type: 'paused'
      readonly reason: string
      readonly detail: string
      readonly until: string | null
    }

export interface Utterance {
  readonly to: 'agent' | 'baton'
  readonly text: string
}

/** What an event-stream program is told of its conversation. */
export interface Dialogue {
  readonly turnNumber: number
  readonly entryNode: GraphNode | null
  readonly turns: Stack<{ readonly role: 'human' | 'entry_agent'; readonly content: string }>
}

/** An agent at work inside an event-stream program. */
export interface OpenNode {
  readonly handoff: Handoff
  readonly ownerIndex: number
  readonly node: GraphNode
}

export interface Handoff {
  readonly index: number
  readonly record: Omit<HandoffRecord, 'state'>
  readonly role: Role
  readonly agent: Agent
  readonly depth: number
  readonly call: Call | null
  readonly phaseIndex: number | null
  /** The side that it works in, or null for the task's own worktree. */
  readonly side: string | null
  readonly step: Step
  /** The number of turns begun. A result must name the latest. */
  readonly attempt: number
  /** The program's own id for the conversation. */
  readonly session: string | null
  /** The machine that holds that conversation. */
  readonly sessionOn: string | null
  /** Set when a worker took the latest turn. */
  readonly claim: string | null
  readonly transcript: Stack<Utterance>
  readonly dialogue: Dialogue
  /** What the agent was last asked, leaving aside requests to try that again. */
  readonly request: string
  /** The latest turn's deciding calls that have not been acted on yet. */
  readonly intents: readonly Intent[]
  /** When the latest turn's grace began. */
  readonly decidedAt: string | null
  /** The handoffs that the latest turn asked for and that have closed. */
  readonly results: readonly Handoff['record'][]
  /** The user's reason for a denial, which the agent has yet to be told. */
  readonly unsaid: string | null
  readonly stopReason: StopReason | null
  readonly abandoned: boolean
  /** Crashes and quota pauses since a turn last finished. */
  readonly crashes: number
  readonly quotaPauses: number
  readonly triedAgents: readonly string[]
}

export interface Exchange {
  readonly questions: readonly string[]
  readonly answers: readonly string[]
}

/** Everything that the facts of one task add up to. */
export interface TaskState {
  readonly id: string
  readonly description: string
  readonly isChat: boolean
  /** The repository as the user named it: a path, or a git URL. */
  readonly address: string
  /** Its checkout on this server, and this server's folder of worktrees where servers share tasks. */
  readonly repo: string
  readonly worktreeRoot: string | null
  /** The agent that the user last started, or named when they created the task. */
  readonly defaultAgent: string | null
  readonly seq: number
  readonly createdAt: string
  readonly updatedAt: string
  /** When it was created, or last taken up again after it had ended. */
  readonly begunAt: string
  readonly endedAt: string | null
  readonly status: Status
  /** The status to show while no handoff is open. */
  readonly resting: Status
  readonly plan: Plan | null
  readonly attachments: readonly Attachment[]
  readonly files: Files
  readonly forkedFrom: TaskSummary['forkedFrom']
  /** Whether any of its facts came from a file. */
  readonly imported: boolean
  /** The agent that the user last chose, which gets their messages. A plan ends a planner's term. */
  readonly entry: { readonly role: 'planner' | 'lead'; readonly agent: Agent } | null
  readonly open: readonly Handoff[]
  readonly closed: Stack<Handoff>
  readonly nodes: readonly OpenNode[]
  /** Nodes included. */
  readonly handoffCount: number
  readonly nodeCount: number
  readonly workflow: WorkflowRun | null
  readonly executor: Executor
  /** The phases of steps that are no longer open. */
  readonly pastPhases: Stack<Phase>
  readonly phaseCount: number
  readonly exchanges: Stack<Exchange>
  readonly queuedMessages: readonly string[]
  /** Whether queued messages may open a handoff. A failure or a cancel withdraws this. */
  readonly delivering: boolean
  readonly grants: Stack<Permission>
  readonly unattended: boolean
  readonly budget: Budget
  readonly usage: Usage
  readonly costIncomplete: boolean
  readonly workedMs: number
  readonly recordedBytes: number
}

export const openHandoff = (state: TaskState, index: number | null): Handoff | null =>
  state.open.find((handoff) => handoff.index === index) ?? null

export const findHandoff = (state: TaskState, index: number): Handoff | null =>
  openHandoff(state, index) ??
  state.nodes.find(({ handoff }) => handoff.index === index)?.handoff ??
  findNewest(state.closed, (handoff) => handoff.index === index)

export const pendingPermissions = ({ step, abandoned }: Handoff): readonly Permission[] =>
  step.type === 'running' && !abandoned ? step.permissions : []

export const isEventStream = ({ provider }: Agent): boolean => provider === 'event-stream'

/** The agent that a start takes when none is named. */
export const defaultAgentName = (state: TaskState): string =>
  state.plan?.assignedAgent || state.defaultAgent || 'developer'

export const liveRun = ({ workflow }: TaskState): WorkflowRun | null =>
  workflow?.stage === 'live' ? workflow : null

/** Whether anything of the task is under way or may become due. */
export const isBusy = (state: TaskState): boolean =>
  state.open.length > 0 ||
  liveRun(state) !== null ||
  state.executor.stage !== 'none' ||
  state.files.merging !== null
