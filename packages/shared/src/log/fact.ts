import * as t from 'io-ts'
import { list, nullable, oneOf, struct, tagged, withDefault } from '../codec/combinators.js'
import { CommitId, Count, Timestamp } from '../codec/scalars.js'
import { Agent } from '../records/agent.js'
import { CompletionReport, Outcome } from '../records/handoff.js'
import { Permission, PermissionDecision } from '../records/permission.js'
import { Plan } from '../records/plan.js'
import { Status } from '../records/status.js'
import { Attachment, Base, ForkOrigin } from '../records/task.js'
import { Budget, Usage } from '../records/usage.js'
import { Graph } from '../records/workflow.js'
import { JournalRecord } from './journal.js'
import { Changed } from '../records/diff.js'

/**
 * `planner` and `lead` were asked by the user, a `callee` by another agent, and a `step` by a workflow. A `node` is an agent
 * inside an event-stream program, which Baton records but does not run; `entry_node` is the one that
 * talks with the user.
 */
export const Role = oneOf('planner', 'lead', 'callee', 'step', 'node', 'entry_node')
export type Role = t.TypeOf<typeof Role>

/** A tool call that decides what follows the turn. */
export const Intent = t.union([
  tagged('handoff', { agent: Agent, prompt: t.string }),
  tagged('ask', { questions: list(t.string) }),
  tagged('plan', { plan: Plan }),
  tagged('report', { report: CompletionReport }),
])
export type Intent = t.TypeOf<typeof Intent>

export const Ending = t.union([
  // `unsaid` is the user's reason for a denial, where the program had no way to be told it.
  tagged('finished', { unsaid: nullable(t.string) }),
  tagged('failed', { error: t.string }),
  tagged('quota', { error: t.string, retryAt: nullable(Timestamp), fallback: nullable(Agent) }),
  // The program no longer has the conversation that it was asked to continue.
  tagged('forgot', {}),
  // Baton ended the turn on purpose.
  tagged('stopped', {}),
  // The program stopped itself at the cost that it was allowed.
  tagged('spent', {}),
  // The server died during the turn.
  tagged('crashed', {}),
])
export type Ending = t.TypeOf<typeof Ending>

export const GraphNode = struct({ id: t.string, name: t.string })
export type GraphNode = t.TypeOf<typeof GraphNode>

/** Names one call of `runAgent`, the same each time that its step runs. */
export const Call = struct({ step: Count, key: t.string })
export type Call = t.TypeOf<typeof Call>

export const StopReason = oneOf('budget', 'restart', 'grace')
export type StopReason = t.TypeOf<typeof StopReason>

const ExecutorEnding = oneOf('idle', 'stopped', 'crashed')

const handoffIndex = Count
const snapshot = nullable(CommitId)
/** The worktree of one branch of a workflow. Null is the task's own. */
const side = nullable(t.string)
const flag = withDefault(t.boolean, false)

/**
 * A turn's input is `recap + news`. The recap retells the conversation to a program that cannot
 * continue it, and is kept apart so that the next recap does not retell it too. `delivered` counts
 * the queued messages that the news includes.
 */
const prompt = { recap: t.string, news: t.string, delivered: Count }

/** One change to a task. This is the stored format: add facts and optional fields, change none. */
export const Fact = t.union(
  [
    tagged('TaskCreated', {
      id: t.string,
      description: t.string,
      repo: t.string,
      budget: Budget,
      defaultAgent: nullable(t.string),
      /** True for a chat, whose first message becomes its description. */
      isChat: flag,
      /** Null for whichever is checked out when the work begins. */
      baseBranch: nullable(t.string),
    }),
    // The facts before these two were another task's. `snapshot` is of the forked handoff's files.
    tagged('Forked', { origin: ForkOrigin, side, snapshot, imported: t.boolean }),
    tagged('Imported', {}),
    tagged('TaskDescribed', { description: t.string }),
    tagged('AttachmentAdded', { attachment: Attachment }),
    tagged('AttachmentRemoved', { filename: t.string }),
    tagged('WorktreeCreated', { branch: t.string, path: t.string, base: Base, onWorkers: flag }),
    tagged('WorktreeFreed', { snapshot }),
    tagged('SetupNoted', { command: t.string, stage: oneOf('started', 'finished', 'failed') }),
    tagged('SnapshotTaken', { side, snapshot: CommitId }),
    tagged('SideOpened', { side: t.string, parent: side, snapshot: CommitId }),
    // `snapshot` is of its parent's files after the merge, conflict markers included.
    tagged('SideMerged', { side: t.string, snapshot: CommitId, conflicts: list(t.string) }),
    tagged('BaseBroughtIn', { commit: CommitId, snapshot: CommitId, conflicts: list(t.string) }),
    // Committed before the branch moves from `parent` to `commit`.
    tagged('MergePrepared', {
      branch: t.string,
      parent: nullable(CommitId),
      commit: CommitId,
      snapshot: CommitId,
    }),
    tagged('MergeEnded', { branch: t.string, commit: CommitId, error: nullable(t.string) }),
    tagged('Pushed', { remote: t.string, commit: CommitId, pullRequest: nullable(t.string) }),
    tagged('BudgetSet', { budget: Budget }),
    tagged('UnattendedSet', { unattended: t.boolean }),
    tagged('AgentChosen', { role: oneOf('planner', 'lead'), agent: Agent }),
    tagged('PlanSet', { plan: Plan, handoffIndex: nullable(Count) }),
    // `blocked` says that the task needs something else of the user before it can go on.
    tagged('MessageSent', { text: t.string, blocked: flag }),
    tagged('MessagesWithdrawn', {}),
    tagged('Resumed', {}),
    tagged('HandoffOpened', {
      handoffIndex,
      agent: Agent,
      role: Role,
      parentIndex: nullable(Count),
      instructions: t.string,
      ...prompt,
      /** Whether Baton composed the prompt from the task. */
      briefed: flag,
      /** The handoff whose conversation this one carries on. */
      continues: nullable(Count),
      session: nullable(t.string),
      /** The workflow's call that it answers. */
      call: nullable(Call),
      phaseIndex: nullable(Count),
      side,
      /** The agents that had this same job before. */
      triedAgents: list(t.string),
    }),
    tagged('TurnQueued', { handoffIndex, reason: t.string, ...prompt }),
    // `claim` is a worker's own name for its taking of the turn, and null when a server runs it.
    tagged('TurnStarted', {
      handoffIndex,
      attempt: Count,
      snapshot,
      ranOn: nullable(t.string),
      claim: nullable(t.string),
    }),
    // Why no worker can take a queued turn, or null once one can.
    tagged('PlacementNoted', { handoffIndex, detail: nullable(t.string) }),
    tagged('SessionNoted', { handoffIndex, session: t.string }),
    tagged('SilenceNoted', { handoffIndex, since: nullable(Timestamp) }),
    // `final` marks the verdict of the event-stream program that the user is talking with.
    tagged('IntentRecorded', { handoffIndex, intent: Intent, final: flag }),
    tagged('PermissionRequested', { handoffIndex, permission: Permission }),
    tagged('PermissionDecided', {
      handoffIndex,
      permission: Permission,
      decision: PermissionDecision,
      reason: nullable(t.string),
      by: oneOf('user', 'earlier decision', 'unattended mode', 'read-only planning'),
    }),
    tagged('StopRequested', { handoffIndex, reason: StopReason }),
    tagged('TurnEnded', {
      handoffIndex,
      ending: Ending,
      output: t.string,
      usage: Usage,
      snapshot,
      changed: nullable(Changed),
    }),
    tagged('QuestionsAsked', { handoffIndex, questionId: t.string, questions: list(t.string) }),
    tagged('AnswersSubmitted', { handoffIndex, questionId: t.string, answers: list(t.string) }),
    tagged('HandoffPaused', {
      handoffIndex,
      reason: t.string,
      detail: t.string,
      until: nullable(Timestamp),
    }),
    tagged('HandoffClosed', {
      handoffIndex,
      agentName: t.string,
      outcome: Outcome,
      error: nullable(t.string),
      outputLength: Count,
      /** True when another handoff takes over the job, so that the caller goes on waiting. */
      replaced: t.boolean,
    }),
    tagged('GraphNoted', { handoffIndex, nodes: list(GraphNode) }),
    tagged('NodeStarted', {
      handoffIndex,
      /** The handoff of the program that the node is in. */
      ownerIndex: Count,
      parentIndex: Count,
      node: GraphNode,
      input: t.string,
      isEntry: t.boolean,
    }),
    tagged('NodeStopped', {
      handoffIndex,
      agentName: t.string,
      outcome: Outcome,
      error: nullable(t.string),
      output: t.string,
      /** True when the program said that the node which talks with the user has stopped. */
      awaitsUser: t.boolean,
    }),
    tagged('WorkflowStarted', {
      name: t.string,
      /** The hash of its code, as the store keeps it. */
      bundle: t.string,
      graph: Graph,
      prompt: t.string,
      briefed: t.boolean,
      /** The agent for each role. */
      cast: t.record(t.string, t.string),
      config: nullable(t.UnknownRecord),
    }),
    tagged('WorkflowResumed', {}),
    tagged('ExecutorStarted', { attempt: Count }),
    tagged('ExecutorEnded', { how: ExecutorEnding }),
    tagged('Journaled', { record: JournalRecord, phaseIndex: nullable(Count) }),
    tagged('PhaseOpened', { step: Count, phaseIndex: Count }),
    tagged('AgentRequested', {
      call: Call,
      agent: Agent,
      prompt: t.string,
      continues: nullable(Count),
      side,
    }),
    // The work is over, for now. Any handoff that is still open is abandoned.
    tagged('TaskSettled', { status: Status }),
    tagged('StatusChanged', { from: t.string, status: Status }),
  ],
  'a known fact',
)
export type Fact = t.TypeOf<typeof Fact>

export type FactOf<T extends Fact['type']> = Extract<Fact, { type: T }>

/** A fact in its place in a task's log. `seq` counts from 1. */
export interface Entry<F extends Fact = Fact> {
  readonly seq: number
  readonly at: string
  readonly fact: F
}
