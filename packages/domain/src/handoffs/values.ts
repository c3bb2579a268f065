// The values that a handoff's facts and commands hold. They are part of the stored format.
import { Agent, Attachment, CompletionReport, PermissionDecision, Plan } from '@baton/shared'
import {
  Count,
  list,
  nullable,
  oneOf,
  refine,
  struct,
  tagged,
  Timestamp,
} from '@baton/shared/internal'
import * as t from 'io-ts'
import { Part, withDefault } from '@baton/shared/internal'

/**
 * Who gave a handoff its job. The user asks a `planner` or a `lead`, another agent a `callee`, and
 * a workflow a `step`. A `node` is an agent inside an event-stream program, which Baton records but
 * does not run. The `entry_node` is the node that talks with the user.
 */
export const Role = oneOf('planner', 'lead', 'callee', 'step', 'node', 'entry_node')
export type Role = t.TypeOf<typeof Role>

/** A call of one of Baton's tools. It is recorded at once, and acted on when the turn has ended. */
export const Intent = t.union([
  tagged('handoff', { agent: Agent, prompt: t.string }),
  tagged('ask', { questions: list(t.string) }),
  tagged('plan', { plan: Plan, parts: withDefault(list(Part), []) }),
  tagged('report', { report: CompletionReport }),
])
export type Intent = t.TypeOf<typeof Intent>

/** How a turn ended. */
export const Ending = t.union([
  // `unsaid` is the user's reason for denying a permission, if the program could not be told it.
  tagged('finished', { unsaid: nullable(t.string) }),
  tagged('failed', { error: t.string }),
  tagged('quota', { error: t.string, retryAt: nullable(Timestamp), fallback: nullable(Agent) }),
  // The program no longer has the conversation that it was asked to continue.
  tagged('forgot', {}),
  // Baton ended the turn on purpose.
  tagged('stopped', {}),
  // The program stopped itself at the cost that it was allowed.
  tagged('spent', {}),
  // The server died, or the worker was lost, during the turn.
  tagged('crashed', {}),
])
export type Ending = t.TypeOf<typeof Ending>

/** `grace` is for a program that runs on too long after it has called one of Baton's tools. */
export const StopReason = oneOf('budget', 'restart', 'grace', 'interrupt')
export type StopReason = t.TypeOf<typeof StopReason>

/** Names one call of `runAgent` in a workflow. It is the same each time that the step runs. */
export const StepCall = struct({ step: Count, key: t.string })
export type StepCall = t.TypeOf<typeof StepCall>

/** Names one turn. `attempt` counts a handoff's turns from 1. */
export interface TurnId {
  readonly handoffIndex: number
  readonly attempt: number
}

/** The items of a list from index `from` up to, but not including, `to`. */
export const Range = struct({ from: Count, to: Count })
export type Range = t.TypeOf<typeof Range>

/** Some messages of a transcript, each cut to `maxBytes` if that is set. */
const Quote = struct({ from: Count, to: Count, maxBytes: nullable(Count) })

/**
 * A retelling of a conversation, as paragraphs that are either text or quotes of its transcript.
 * Quoting keeps a long chat from storing its earlier messages again with each new one.
 */
export const Recap = refine(
  list(t.union([t.string, Quote])),
  'a list that quotes messages in order, and none twice',
  (parts) =>
    parts
      .flatMap((part) => (typeof part === 'string' ? [] : [part.from, part.to]))
      .every((bound, index, bounds) => bound >= (bounds[index - 1] ?? 0)),
)
export type Recap = t.TypeOf<typeof Recap>

/** Something that a running turn has to be told. `seq` is that of the fact behind it. */
export const TurnMessage = t.union([
  tagged('stop', { seq: Count }),
  // `attachments` are those that the turn's folder does not have yet.
  tagged('steer', {
    seq: Count,
    input: t.string,
    typed: list(t.string),
    images: list(t.string),
    attachments: list(Attachment),
  }),
  tagged('answered', { seq: Count, questionId: t.string, answers: list(t.string) }),
  tagged('permission_decided', {
    seq: Count,
    permissionId: t.string,
    decision: PermissionDecision,
    reason: nullable(t.string),
    byUser: t.boolean,
  }),
])
export type TurnMessage = t.TypeOf<typeof TurnMessage>
