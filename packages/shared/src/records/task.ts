import * as t from 'io-ts'
import { described, list, nullable, refine, struct, withDefault } from '../codec/combinators.js'
import { Count, PositiveCount, Timestamp } from '../codec/scalars.js'
import { plural } from '../text.js'
import { DiffSize } from './diff.js'
import { HistoryEvent, PhaseEvent } from './events.js'
import { IssueLink, PullRequest } from './forge.js'
import { HandoffRecord, HandoffState, Permission } from './handoff.js'
import { CheckResult, Dependency, Landing, Part, PartOf } from './landing.js'
import { Plan } from './plan.js'
import { ModelChoice, QuestionOptions } from './program.js'
import { Status } from './status.js'
import { Budget, noBudget, unknownUsage, Usage } from './usage.js'
import { Graph } from './workflow.js'
import { Bisect } from './bisect.js'

/** `path` is where agents find the file, relative to the worktree. */
export const Attachment = struct({ filename: t.string, size: Count, path: t.string })
export type Attachment = t.TypeOf<typeof Attachment>

/** Uncommitted files in a checkout: how many, and the first few. */
export const Uncommitted = struct({ count: Count, files: list(t.string) })
export type Uncommitted = t.TypeOf<typeof Uncommitted>

/** Where the task's branch began, and the uncommitted files that its worktree therefore lacks. */
export const Base = struct({
  branch: nullable(t.string),
  commit: t.string,
  leftOut: Uncommitted,
  /** How many commits the branch then lacked of its upstream, as last fetched. Null if none. */
  behind: nullable(struct({ upstream: t.string, commits: Count })),
})
export type Base = t.TypeOf<typeof Base>

export const behindText = ({ branch, behind }: Base): string | null =>
  behind &&
  `${branch} was ${plural(behind.commits, 'commit')} behind ${behind.upstream} when the task began.`

export const ForkOrigin = struct({ taskId: t.string, handoffIndex: Count })

const OpenHandoff = struct({
  handoffIndex: Count,
  agentName: t.string,
  state: HandoffState,
  role: withDefault(t.string, 'callee'),
})

/** A message that no agent has been given yet. `seq` names it, here and in the conversation. */
const PendingMessage = struct({
  seq: Count,
  text: t.string,
  /** The handoff whose turn it is to join. Null for one that waits, and can be edited or taken back. */
  steers: nullable(Count),
})

/** The latest rewind, while it can be undone. */
const Rewind = struct({
  /** The files and the conversation went back to before this handoff. Null after an undo. */
  handoffIndex: nullable(Count),
  /** That handoff's prompt, to edit and send again. It is empty once the work has gone on. */
  prompt: t.string,
  /** The commit that has the files as they were just before the rewind. */
  kept: t.string,
})

/** What an agent or a workflow has asked at one time. */
export const OpenQuestion = struct({
  questionId: t.string,
  agentName: nullable(t.string),
  questions: list(t.string),
  /** For each question, the answers that were offered. It may be empty. */
  options: withDefault(list(QuestionOptions), []),
})
export type OpenQuestion = t.TypeOf<typeof OpenQuestion>

const summaryFields = {
  id: t.string,
  /** The one that the user gave, or else the start of the description. */
  title: withDefault(t.string, ''),
  description: t.string,
  repo: t.string,
  /** The folder inside the repository where its agents work. Null is the top. */
  folder: nullable(t.string),
  status: Status,
  attachments: list(Attachment),
  branch: nullable(t.string),
  worktree: nullable(t.string),
  forkedFrom: nullable(ForkOrigin),
  usage: withDefault(Usage, unknownUsage),
  createdAt: Timestamp,
  updatedAt: Timestamp,
  /** Grows with every change, so of two copies the one with the greater `seq` is newer. */
  seq: withDefault(Count, 0),
  base: nullable(Base),
  /** True when some turn reported no cost, so that the real cost is above `usage.costUsd`. */
  costIncomplete: withDefault(t.boolean, false),
  budget: withDefault(Budget, noBudget),
  unattended: withDefault(t.boolean, false),
  /** Whether its programs run in a sandbox. */
  sandbox: withDefault(t.boolean, false),
  /** True for a task that began as a chat. */
  isChat: withDefault(t.boolean, false),
  /** The agent that a start takes when none is named. */
  defaultAgent: withDefault(t.string, 'developer'),
  /** The latest workflow run, and the nodes that it is at. */
  workflow: nullable(
    struct({
      name: t.string,
      activeNodes: list(t.string),
      /** `live`, `stopped` while it can be resumed, or `over`. */
      stage: withDefault(t.string, 'over'),
      /** What keeps a completed run from being a plain success, such as a check that was skipped. */
      warning: nullable(t.string),
    }),
  ),
  /** The start of what an agent last replied or reported. */
  lastSaid: nullable(t.string),
  /** The size of its whole diff when its latest turn ended. */
  diffSize: nullable(DiffSize),
  /** Whether work on it is under way, or is waiting and can go on by itself. */
  busy: withDefault(t.boolean, false),
  handoffCount: withDefault(Count, 0),
  openHandoffs: withDefault(list(OpenHandoff), []),
  permissions: withDefault(list(Permission), []),
  /** True while the repository's `setup` command runs. */
  settingUp: withDefault(t.boolean, false),
  /** The latest merge, and the latest push. `unmerged` and `unpushed` say whether they still cover its work. */
  merged: nullable(struct({ branch: t.string, commit: t.string, at: Timestamp })),
  pushed: nullable(struct({ remote: t.string, commit: t.string, pullRequest: nullable(t.string) })),
  /** Whether it has work that is not on its base branch, or on the branch that it was last merged into. */
  unmerged: withDefault(t.boolean, false),
  /** Whether its files have changed since they were pushed. */
  unpushed: withDefault(t.boolean, false),
  /** What git is doing for the user: `merge`, `resolve`, `update`, `queue`, `land`, `push`, `fetch`, `rewind` or `free`. A cancel stops it. */
  operation: nullable(t.string),
  /** The user's messages that no agent has been given yet. */
  queuedMessages: withDefault(list(t.string), []),
  pendingMessages: withDefault(list(PendingMessage), []),
  /** Oldest first. Any of them can be answered. */
  openQuestions: withDefault(list(OpenQuestion), []),
  /** For each question of an `awaiting_input` status, the answers that were offered. It may be empty. */
  questionOptions: withDefault(list(QuestionOptions), []),
  /** The agent that gets the user's next message, with `choice` applied. Null until one is started, and while a workflow is live or stopped. */
  talkingTo: nullable(ModelChoice),
  choice: nullable(ModelChoice),
  rewind: nullable(Rewind),
  /** Null if its present files have not been checked. */
  check: nullable(CheckResult),
  landing: nullable(Landing),
  /** Whether it joins the merge queue when it completes. */
  willLand: withDefault(t.boolean, false),
  /** The tasks whose work must be on the base before it begins, as ids and as they were last seen. */
  after: withDefault(list(t.string), []),
  dependencies: withDefault(list(Dependency), []),
  /** The tasks that it was split into. */
  parts: withDefault(list(t.string), []),
  partOf: nullable(PartOf),
  bisect: nullable(Bisect),
  /** The issue that it was made from. */
  issue: nullable(IssueLink),
  /** One that Baton opened through the forge. One that gh opened is only in `pushed`. */
  pullRequest: nullable(PullRequest),
}

/** A task without its plan and handoffs. Its description, messages and rewound prompt are cut short. */
export const TaskSummary = struct(summaryFields)
export type TaskSummary = t.TypeOf<typeof TaskSummary>

export const Task = struct({
  ...summaryFields,
  plan: nullable(Plan),
  /** How the planner would split it. */
  proposedParts: withDefault(list(Part), []),
  graph: nullable(Graph),
  agentChain: list(HandoffRecord),
})
export type Task = t.TypeOf<typeof Task>

const isBase64 = (text: string): boolean => text.length % 4 === 0 && !/[^A-Za-z0-9+/=]/.test(text)

const Base64 = refine(t.string, 'base64', isBase64, { contentEncoding: 'base64' })

/** A task's whole record. `task` and `history` are for readers, and an import checks `facts` against them. */
export const TaskExport = struct({
  format: PositiveCount,
  task: Task,
  history: list(HistoryEvent),
  facts: list(struct({ seq: PositiveCount, at: Timestamp, fact: t.UnknownRecord })),
  activityCount: Count,
  activity: list(PhaseEvent),
  attachments: list(struct({ filename: t.string, base64: Base64 })),
  snapshots: described(nullable(Base64), 'A git pack of what the snapshots add to the base.'),
})
export type TaskExport = t.TypeOf<typeof TaskExport>
