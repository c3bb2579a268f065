// What a worker and a server say to each other. Both must be the same version of Baton.
import { Need, PortableRequest, TurnEnding } from '@baton/agents'
import { TurnMessage } from '@baton/domain'
import { CommandLine, SandboxSettings } from '@baton/orchestrator'
import { Attachment, CompletionReport, Usage } from '@baton/shared'
import {
  CommitId,
  Count,
  GraphNode,
  InnerPath,
  list,
  NodeStart,
  NodeStop,
  nullable,
  QuestionOptions,
  struct,
  tagged,
  Timestamp,
  workerFields,
} from '@baton/shared/internal'
import * as t from 'io-ts'
import { Ticket } from './queue.js'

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

/** A heartbeat is answered with one of these for each turn that has new messages. */
export const Inbox = struct({ token: t.string, messages: list(TurnMessage) })
export type Inbox = t.TypeOf<typeof Inbox>

/** `claim` is a new id for each try, so that a repeated request gets the same turn. */
export const Claim = struct({ ticket: Ticket, worker: t.string, claim: t.string })
export type Claim = t.TypeOf<typeof Claim>

/** All that a worker needs to run a turn that it has claimed. */
export const Assignment = struct({
  /** It is valid for this turn alone. */
  token: t.string,
  request: PortableRequest,
  /** The machine that holds the program's conversation. */
  sessionOn: nullable(t.string),
  silenceSeconds: t.number,
  files: struct({
    address: t.string,
    folder: t.string,
    branch: nullable(t.string),
    base: CommitId,
    snapshot: CommitId,
  }),
  /** Where the agent works, inside the worktree. */
  workingFolder: nullable(InnerPath),
  attachments: list(Attachment),
  setup: nullable(CommandLine),
  copy: list(t.string),
  /** Null for a task without a sandbox. */
  sandbox: nullable(SandboxSettings),
})
export type Assignment = t.TypeOf<typeof Assignment>

/** The commands that a turn on a worker may send. Its token says which turn they are from. */
const WorkerReport = t.union([
  tagged('NoteSession', { session: t.string }),
  tagged('NoteModel', { model: nullable(t.string), effort: nullable(t.string) }),
  tagged('NoteSteer', { messageSeq: Count }),
  tagged('NoteUsage', { usage: Usage }),
  tagged('NoteSilence', { since: nullable(Timestamp) }),
  tagged('NoteSnapshot', { snapshot: CommitId }),
  tagged('RecordIntent', { intent: tagged('report', { report: CompletionReport }) }),
  tagged('RequestPermission', {
    permissionId: t.string,
    tool: t.string,
    detail: t.string,
    folder: nullable(t.string),
    patch: nullable(t.string),
    needs: list(Need),
  }),
  tagged('WithdrawPermission', { permissionId: t.string }),
  tagged('AskInTurn', {
    questionId: t.string,
    questions: list(t.string),
    options: list(QuestionOptions),
  }),
  tagged('WithdrawQuestion', { questionId: t.string }),
  tagged('NoteGraph', { nodes: list(GraphNode) }),
  tagged('StartNode', NodeStart.props),
  tagged('StopNode', NodeStop.props),
  tagged('EndTurn', {
    ending: TurnEnding,
    output: t.string,
    usage: Usage,
    snapshot: nullable(CommitId),
    checkpoint: nullable(t.string),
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

const Receipt = struct({ handoffCount: Count, isWaiting: t.boolean, messages: list(TurnMessage) })
/** Null when the report was refused. */
export const ReportReply = nullable(Receipt)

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
      raw: nullable(t.string),
      handoffIndex: nullable(Count),
    }),
  ),
})
export type ActivityBatch = t.TypeOf<typeof ActivityBatch>

/** Asks for the objects of `commit` that a holder of the commits `have` lacks. */
export const PackRequest = struct({ commit: CommitId, have: list(CommitId) })
