// What a worker and a server say to each other. Both must be the same version of Baton.
import { TurnMessage } from '@baton/domain'
import { CommandLine } from '@baton/orchestrator'
import { Agent, Attachment, CompletionReport, Usage } from '@baton/shared'
import {
  CommitId,
  Count,
  GraphNode,
  list,
  nullable,
  oneOf,
  struct,
  tagged,
  Timestamp,
  workerFields,
} from '@baton/shared/internal'
import * as t from 'io-ts'
import { Ticket } from './queue.js'

const text = nullable(t.string)

/** The status with which a server refuses a turn that is over, or that another worker has. */
export const TURN_IS_OVER = 409

/** A worker sends this every second. */
export const Heartbeat = struct({
  ...workerFields,
  version: t.string,
  namespace: t.string,
  place: t.string,
  /** True takes the worker off the list. */
  leaving: t.boolean,
  /** The turns that it is running, and how far each has read its inbox. */
  turns: list(struct({ token: t.string, afterSeq: Count })),
})
export type Heartbeat = t.TypeOf<typeof Heartbeat>

/** The answer to a heartbeat, with the turns that have new messages. */
export const Inboxes = list(struct({ token: t.string, messages: list(TurnMessage) }))

/** `claim` is a new id for each try, so that a repeated request gets the same turn. */
export const Claim = struct({ ticket: Ticket, worker: t.string, claim: t.string })
export type Claim = t.TypeOf<typeof Claim>

/** All that a worker needs to run a turn that it has claimed. */
export const Assignment = struct({
  /** It is valid for this turn alone. */
  token: t.string,
  seq: Count,
  request: struct({
    taskId: t.string,
    handoffIndex: Count,
    turn: Count,
    turnNumber: Count,
    agent: Agent,
    instructions: t.string,
    input: t.string,
    session: text,
    readOnly: t.boolean,
    maxCostUsd: nullable(t.number),
    trustedRepo: t.boolean,
  }),
  /** The machine that holds the program's conversation. */
  sessionOn: text,
  silenceSeconds: t.number,
  files: struct({
    address: t.string,
    folder: t.string,
    branch: text,
    base: CommitId,
    snapshot: CommitId,
  }),
  attachments: list(Attachment),
  setup: nullable(CommandLine),
  copy: list(t.string),
})
export type Assignment = t.TypeOf<typeof Assignment>

const ProgramEnding = t.union([
  tagged('finished', { unsaid: text }),
  tagged('failed', { error: t.string }),
  tagged('quota', { error: t.string, retryAt: nullable(Timestamp) }),
  struct({ type: oneOf('forgot', 'stopped', 'spent') }),
])

/** The commands that a turn on a worker may send. Its token says which turn they are from. */
const WorkerReport = t.union([
  tagged('NoteSession', { session: t.string }),
  tagged('NoteUsage', { usage: Usage }),
  tagged('NoteSilence', { since: nullable(Timestamp) }),
  tagged('NoteSnapshot', { snapshot: CommitId }),
  tagged('RecordIntent', { intent: tagged('report', { report: CompletionReport }) }),
  tagged('RequestPermission', { permissionId: t.string, tool: t.string, detail: t.string }),
  tagged('NoteGraph', { nodes: list(GraphNode) }),
  tagged('StartNode', {
    node: GraphNode,
    input: t.string,
    parentIndex: nullable(Count),
    canBeEntry: t.boolean,
  }),
  tagged('StopNode', {
    nodeIndex: Count,
    output: t.string,
    error: text,
    reportedByProgram: t.boolean,
  }),
  tagged('EndTurn', {
    ending: ProgramEnding,
    output: t.string,
    usage: Usage,
    snapshot: nullable(CommitId),
  }),
])
export type WorkerReport = t.TypeOf<typeof WorkerReport>

export const ReportRequest = struct({
  report: WorkerReport,
  /** Makes it safe to send again. */
  key: t.string,
  afterSeq: Count,
  /** A new snapshot travels with the report that names it, since the next request may go to another server. */
  pack: nullable(struct({ commit: CommitId, base64: t.string })),
})
export type ReportRequest = t.TypeOf<typeof ReportRequest>

/** Null when the report was refused. */
export const ReportReply = nullable(
  struct({ handoffCount: Count, isWaiting: t.boolean, messages: list(TurnMessage) }),
)

/** Some activity of one turn. A worker sends the batches of all its turns together. */
export const ActivityBatch = struct({
  token: t.string,
  /** Counts a turn's batches from 1, so that one that is sent again is stored once. */
  number: Count,
  events: list(
    struct({
      type: t.string,
      content: t.string,
      metadata: nullable(t.UnknownRecord),
      raw: text,
      handoffIndex: nullable(Count),
    }),
  ),
})
export type ActivityBatch = t.TypeOf<typeof ActivityBatch>

/** Asks for the objects of `commit` that a holder of the commits `have` lacks. */
export const PackRequest = struct({ commit: CommitId, have: list(CommitId) })
