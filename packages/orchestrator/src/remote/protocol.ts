// What a worker and a server say to each other. Both must be of one version of Baton.
import { Agent, CompletionReport, PermissionDecision, Usage } from '@baton/shared'
import {
  CommitId,
  Count,
  GraphNode,
  list,
  nullable,
  struct,
  tagged,
  Timestamp,
  workerFields,
} from '@baton/shared/internal'
import * as t from 'io-ts'
import { Command } from '../workspace/config.js'
import { Ticket } from './queue.js'

export const Greeting = struct({
  ...workerFields,
  version: t.string,
  namespace: t.string,
  /** Its host and data folder, by which a restart is told from another worker of its name. */
  place: t.string,
  leaving: t.boolean,
  /** Those of the turns that the worker is running. */
  tokens: list(t.string),
})
export type Greeting = t.TypeOf<typeof Greeting>

/** The tokens of the turns that are over or are to stop. */
export const Welcome = struct({ stop: list(t.string) })

export const Claim = struct({ ticket: Ticket, worker: t.string, claim: t.string })

const text = nullable(t.string)

export const Assignment = struct({
  /** For this attempt alone. */
  token: t.string,
  seq: Count,
  request: struct({
    ...{ taskId: t.string, handoffIndex: Count, turn: Count, turnNumber: Count, agent: Agent },
    ...{ instructions: t.string, input: t.string, session: text, readOnly: t.boolean },
    ...{ maxCostUsd: nullable(t.number), trustedRepo: t.boolean },
  }),
  sessionOn: text,
  silenceSeconds: t.number,
  files: struct({
    address: t.string,
    folder: t.string,
    branch: text,
    base: CommitId,
    snapshot: CommitId,
  }),
  attachments: list(struct({ filename: t.string, size: Count, path: t.string })),
  setup: nullable(Command),
  copy: list(t.string),
})
export type Assignment = t.TypeOf<typeof Assignment>

const Ending = t.union([
  tagged('finished', { unsaid: text }),
  tagged('failed', { error: t.string }),
  tagged('quota', { error: t.string, retryAt: nullable(Timestamp) }),
  struct({ type: t.keyof({ forgot: null, stopped: null, spent: null }) }),
])

/** A turn's commands. Which turn they are from is in the token. */
export const Report = t.union([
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
    opens: t.boolean,
  }),
  tagged('StopNode', { nodeIndex: Count, output: t.string, error: text, told: t.boolean }),
  tagged('EndTurn', {
    ending: Ending,
    output: t.string,
    usage: Usage,
    snapshot: nullable(CommitId),
  }),
])

/** A report that names a snapshot brings its pack, in base64, since the next request may go to another server. */
export const Reporting = struct({ report: Report, key: t.string, pack: text })

export const Receipt = nullable(struct({ handoffCount: Count, isWaiting: t.boolean }))

/** One turn's activity. A worker sends those of all its turns together. */
export const Batch = struct({
  token: t.string,
  /** From 1, so that a batch that is sent again is stored once. */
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

export type Batch = t.TypeOf<typeof Batch>

/** The tokens whose batches the server could not take yet. */
export const Leftover = struct({ again: list(t.string) })

export const Wanted = struct({ commit: CommitId, have: list(CommitId) })

export const Asking = struct({ permissionId: t.string, after: Count })

export const Ruling = nullable(struct({ decision: PermissionDecision, reason: text, by: t.string }))
