import * as t from 'io-ts'
import { list, nullable, oneOf, struct, withDefault } from '../codec/combinators.js'
import { Count, Timestamp } from '../codec/scalars.js'
import { Changed } from './diff.js'
import { unknownUsage, Usage } from './usage.js'

export const ReportStatus = oneOf('complete', 'blocked', 'failed')

export const CompletionReport = struct({
  status: ReportStatus,
  summary: t.string,
  blockedReason: nullable(t.string),
})
export type CompletionReport = t.TypeOf<typeof CompletionReport>

export const HandoffState = oneOf('queued', 'running', 'waiting', 'closed')

export const Outcome = oneOf('finished', 'failed', 'cancelled')
export type Outcome = t.TypeOf<typeof Outcome>

/** One agent given one job. */
export const HandoffRecord = struct({
  agentName: t.string,
  provider: t.string,
  /** What its program was asked for, or else said that it used. Null when neither is known. */
  model: nullable(t.string),
  effort: nullable(t.string),
  parentIndex: nullable(Count),
  instructions: t.string,
  input: t.string,
  followUps: list(struct({ at: Timestamp, reason: t.string, input: t.string })),
  output: t.string,
  completionReport: nullable(CompletionReport),
  state: HandoffState,
  outcome: nullable(Outcome),
  error: nullable(t.string),
  startedAt: nullable(Timestamp),
  completedAt: nullable(Timestamp),
  usage: withDefault(Usage, unknownUsage),
  snapshots: struct({ before: nullable(t.string), after: nullable(t.string) }),
  /** What it had changed when its latest turn ended. */
  changed: nullable(Changed),
  /** When its program ran. */
  turns: withDefault(
    list(struct({ startedAt: Timestamp, endedAt: nullable(Timestamp), ranOn: nullable(t.string) })),
    [],
  ),
  /** The worker or server that ran its latest turn. Null where there is only one machine. */
  ranOn: nullable(t.string),
  /** Set while its program has said nothing for longer than the user's setting. */
  silentSince: nullable(Timestamp),
  /** True when the user ended it with an interrupt. Its outcome is then `finished`. */
  interrupted: withDefault(t.boolean, false),
  /** True while a rewind has taken it out of the task's files and conversation. */
  rewound: withDefault(t.boolean, false),
  /** True when it ran in the program's own terminal, and was recorded afterwards. */
  inTerminal: withDefault(t.boolean, false),
})
export type HandoffRecord = t.TypeOf<typeof HandoffRecord>

/** The total length of a handoff's turns that have ended. */
export const ranMs = ({ turns }: HandoffRecord): number =>
  turns
    .map(({ startedAt, endedAt }) => Date.parse(endedAt ?? startedAt) - Date.parse(startedAt))
    .reduce((sum, ms) => sum + ms, 0)

/** Something that an agent may do only if the user agrees. `detail` is the command or path. */
export const Permission = struct({
  permissionId: t.string,
  handoffIndex: Count,
  agentName: t.string,
  tool: t.string,
  detail: t.string,
  /** Where a command runs. Null for another tool, or if the program does not say. */
  folder: nullable(t.string),
  /** What an edit changes, as the hunks of a unified diff. */
  patch: nullable(t.string),
  /** Rules that would allow it, narrowest first. Empty if no rule can. */
  suggestions: withDefault(list(t.string), []),
})
export type Permission = t.TypeOf<typeof Permission>

export const PermissionDecision = oneOf('once', 'task', 'repo', 'deny')
export type PermissionDecision = t.TypeOf<typeof PermissionDecision>
