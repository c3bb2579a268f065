import * as t from 'io-ts'
import { list, nullable, oneOf, struct, withDefault } from '../codec/combinators.js'
import { Count, Timestamp } from '../codec/scalars.js'

export const WorkflowStatus = oneOf('running', 'partial', 'complete', 'error')
export type WorkflowStatus = t.TypeOf<typeof WorkflowStatus>

export const Message = struct({
  pane: oneOf('conversation', 'collaboration'),
  role: oneOf('user', 'agent'),
  agentName: nullable(t.string),
  text: t.string,
  timestamp: Timestamp,
  /** `message`, `withdrawn`, `answer`, `decision`, `prompt`, `reply`, `question`, `notice`, `phase` or `error`. */
  kind: withDefault(t.string, 'message'),
  /** The `seq` of the fact that it comes from. No two messages share one. */
  seq: withDefault(Count, 0),
  /** Messages show in the order of this. It is `seq`, or for a queued one the `seq` of its delivery. */
  place: withDefault(Count, 0),
  handoffIndex: nullable(Count),
  /** For a prompt, the agent that it went to. */
  to: nullable(t.string),
  /** For a reply, when its turn began. */
  since: nullable(Timestamp),
  /** True for a message of the user's that no agent has been given yet. */
  queued: withDefault(t.boolean, false),
  /** For a message of the user's, the handoff that was given it. For an answer or a decision, the one that asked. */
  deliveredTo: nullable(Count),
  /** True for a message that was sent to join a running turn. */
  steers: withDefault(t.boolean, false),
  /** True for a message that Baton wrote for the user, such as the output of a failed check. */
  automatic: withDefault(t.boolean, false),
})
export type Message = t.TypeOf<typeof Message>

export const Stage = struct({
  agentName: t.string,
  state: oneOf('pending', 'active', 'completed'),
  /** Its handoff's outcome, or `blocked` or `failed` if it reported that. */
  outcome: nullable(t.string),
})
export type Stage = t.TypeOf<typeof Stage>

export const Conversation = struct({
  workflowId: t.string,
  workflowStatus: WorkflowStatus,
  entryAgent: nullable(t.string),
  turnCount: Count,
  startedAt: Timestamp,
  messages: list(Message),
  /** Set while the status is `complete` or `error`. */
  endedAt: nullable(Timestamp),
  pipeline: withDefault(list(Stage), []),
  /** The task's `seq` when this was read. */
  seq: withDefault(Count, 0),
})
export type Conversation = t.TypeOf<typeof Conversation>
