import * as t from 'io-ts'
import { clearable, fields, list, nullable, oneOf, optionals } from '../codec/combinators.js'
import { refine, struct, withDefault } from '../codec/combinators.js'
import { Count, fromQuery, Text } from '../codec/scalars.js'
import { AgentDefinition, AgentInfo, SkippedFile } from '../records/agent.js'
import { Conversation } from '../records/conversation.js'
import { Diff } from '../records/diff.js'
import { HistoryEvent, PhaseEvent } from '../records/events.js'
import { PermissionDecision } from '../records/handoff.js'
import { KeptTask } from '../records/kept.js'
import { Plan } from '../records/plan.js'
import { Preview } from '../records/preview.js'
import { CommandInfo, ModelInfo, SessionInfo } from '../records/program.js'
import { Rule } from '../records/rule.js'
import { Folder, RepoInfo, ServerInfo, Settings, WorkerInfo } from '../records/server.js'
import { Lane, statusTypes } from '../records/status.js'
import { Task, TaskExport, TaskSummary } from '../records/task.js'
import { PhaseData, WorkflowInfo } from '../records/workflow.js'
import { Bytes, Nothing, pageFields, paging, route } from './route.js'
import { NewTask, startFields } from '../records/task-requests.js'
import { forgeRoutes } from './forge-routes.js'
import { landingRoutes } from './landing-routes.js'
import { recordRoutes } from './record-routes.js'
import {
  access,
  action,
  agentName,
  branches,
  budget,
  choice,
  expand,
  inRepo,
} from './task-fields.js'

const Statuses = refine(t.string, `one or more of ${statusTypes.join(', ')}`, (text) =>
  text.split(',').every((name) => statusTypes.some((type) => type === name)),
)

const index = fromQuery(Count)
const { name: _name, ...agentFields } = AgentDefinition.type.type.props

const Health = struct({ status: t.string })
const Cleaned = struct({ id: t.string, worktree: t.string, freed: t.boolean, detail: t.string })
const cleaning = {
  body: optionals({ dryRun: t.boolean }),
  reply: struct({
    items: list(Cleaned),
    // What was kept ready: folders for checks, worktrees for new tasks, and programs for follow-ups.
    folders: withDefault(list(t.string), []),
    spares: withDefault(list(t.string), []),
    programs: withDefault(list(struct({ taskId: t.string, agentName: t.string })), []),
  }),
}

export const routes = {
  health: route('GET', '/health', 'Check that the server is up', { reply: Health }),
  ready: route('GET', '/ready', 'Check that the server can reach its database and its queue', {
    reply: Health,
  }),
  listWorkers: route('GET', '/workers', 'List the workers, and count the turns that wait for one', {
    reply: struct({ ...pageFields(WorkerInfo), queued: Count }),
  }),
  server: route('GET', '/server', 'Describe the server and the programs that it found', {
    reply: ServerInfo,
  }),
  openApi: route('GET', '/openapi.json', 'Describe this API in OpenAPI 3.1', {
    reply: t.UnknownRecord,
  }),
  jsonSchema: route('GET', '/schema.json', 'Describe its records in JSON Schema', {
    reply: t.UnknownRecord,
  }),
  getSettings: route('GET', '/settings', 'Read the settings', { reply: Settings }),
  putSettings: route('PUT', '/settings', 'Replace the settings', {
    body: Settings,
    reply: Settings,
  }),

  listTasks: route('GET', '/tasks', 'List tasks, newest change first', {
    query: optionals({ ...paging, status: Statuses, lane: Lane, q: t.string, idPrefix: t.string }),
    reply: struct(pageFields(TaskSummary)),
  }),
  createTask: route('POST', '/tasks', 'Create a task', {
    body: NewTask,
    reply: Task,
    status: 201,
  }),
  getTask: route('GET', '/tasks/:id', 'Read a task and its handoffs', {
    // `recorded` answers from the record alone, without asking git whether its work is merged or edited.
    query: optionals({ recorded: fromQuery(t.boolean) }),
    reply: Task,
  }),
  renameTask: route('PATCH', '/tasks/:id', "Change a task's title", {
    // Null goes back to the start of the description.
    body: optionals({ title: clearable(Text) }),
    reply: Task,
  }),
  deleteTask: route('DELETE', '/tasks/:id', 'Delete a task, keeping its files in git', {
    reply: struct({ id: t.string, keptRef: nullable(t.string), detail: t.string }),
  }),
  planTask: action('/tasks/:id/plan', 'Have an agent plan the task', {
    agentName,
    budget,
    ...access,
  }),
  putPlan: route('PUT', '/tasks/:id/plan', 'Set the plan', { body: Plan, reply: Task }),
  startTask: action('/tasks/:id/start', 'Start the task', startFields),
  answer: route('POST', '/tasks/:id/answers', 'Answer the open questions', {
    body: fields({ answers: list(t.string) }, { questionId: nullable(t.string) }),
    reply: Task,
  }),
  sendMessage: route('POST', '/tasks/:id/messages', 'Write to the agent that you started', {
    body: fields(
      { text: Text },
      {
        agentName,
        when: oneOf('after_turn', 'now'),
        // With `now`, picks one of several running agents.
        handoffIndex: nullable(Count),
        // The open question that it answers.
        questionId: nullable(Text),
        budget,
        ...access,
        ...choice,
        expand,
      },
    ),
    reply: Task,
  }),
  withdrawMessages: route('DELETE', '/tasks/:id/messages', 'Take back the queued messages', {
    reply: Task,
  }),
  editMessage: route('PUT', '/tasks/:id/messages/:seq', 'Change a queued message', {
    body: struct({ text: Text }),
    reply: Task,
  }),
  withdrawMessage: route('DELETE', '/tasks/:id/messages/:seq', 'Take back one queued message', {
    reply: Task,
  }),
  interruptTask: route('POST', '/tasks/:id/interrupt', 'End the running turns, and keep the rest', {
    reply: Task,
  }),
  rewindTask: route('POST', '/tasks/:id/rewind', 'Go back to before a handoff', {
    body: struct({ handoffIndex: Count }),
    reply: Task,
  }),
  undoRewind: route('DELETE', '/tasks/:id/rewind', 'Undo the latest rewind', { reply: Task }),
  listCommands: route('GET', '/tasks/:id/commands', "List the program's commands and skills", {
    query: optionals({ provider: Text }),
    reply: struct({ items: list(CommandInfo) }),
  }),
  listFiles: route('GET', '/tasks/:id/files', "Find the task's files by a part of their path", {
    query: optionals({ q: t.string }),
    reply: struct({ items: list(struct({ path: t.string })) }),
  }),
  listModels: route('GET', '/providers/:name/models', "List a program's models", {
    query: inRepo,
    reply: struct({ items: list(ModelInfo) }),
  }),
  listSessions: route('GET', '/sessions', "List the conversations in the programs' terminals", {
    query: inRepo,
    reply: struct({
      items: list(SessionInfo),
      skipped: list(struct({ provider: t.string, reason: t.string })),
    }),
  }),
  adoptSession: route('POST', '/tasks/adopt', 'Make a task of such a conversation', {
    body: fields({ provider: Text, sessionId: Text }, { repo: nullable(Text), agentName }),
    reply: Task,
    status: 201,
  }),
  attachTask: route(
    'POST',
    '/tasks/:id/attach',
    "Lend the conversation to the program's terminal",
    {
      reply: struct({ argv: list(t.string), cwd: t.string }),
    },
  ),
  detachTask: route('DELETE', '/tasks/:id/attach', 'Take it back, and record what happened there', {
    reply: Task,
  }),
  decidePermission: route('POST', '/tasks/:id/permissions/:permissionId', 'Allow or deny', {
    body: fields(
      { decision: PermissionDecision },
      { reason: nullable(t.string), rule: nullable(Text) },
    ),
    reply: Task,
  }),
  setAccess: route('PUT', '/tasks/:id/access', "Change what a task's agents may do", {
    body: optionals(access),
    reply: Task,
  }),
  listRules: route('GET', '/rules', 'List what agents may do without asking, newest first', {
    query: inRepo,
    reply: struct({ items: list(Rule) }),
  }),
  addRule: route('POST', '/rules', 'Allow something in a repository, or in one task', {
    body: fields({ rule: Text }, { repo: nullable(Text), taskId: nullable(Text) }),
    reply: Rule,
    status: 201,
  }),
  deleteRule: route('DELETE', '/rules/:id', 'Remove a rule', { reply: Nothing }),
  cancelTask: action('/tasks/:id/cancel', 'Stop all work on the task', {
    // True stops only the merge or push that is under way, and leaves the task's status alone.
    operationOnly: t.boolean,
  }),
  completeTask: route('POST', '/tasks/:id/complete', 'Mark a waiting task as done', {
    reply: Task,
  }),
  resumeTask: action('/tasks/:id/resume', 'Go on, perhaps with another agent or budget', {
    agentName,
    budget,
    ...choice,
  }),
  restartTurn: action('/tasks/:id/restart', 'Stop a running program and run it again', {
    handoffIndex: nullable(Count),
  }),
  history: route('GET', '/tasks/:id/history', 'List what happened, oldest first', {
    query: optionals(paging),
    reply: struct(pageFields(HistoryEvent)),
  }),
  phases: route('GET', '/tasks/:id/phases', "List a workflow's phases", {
    query: optionals(paging),
    reply: struct(pageFields(PhaseData)),
  }),
  conversation: route('GET', '/tasks/:id/conversation', 'Read the task as a chat', {
    query: optionals({ after: fromQuery(Count) }),
    reply: Conversation,
  }),
  activity: route('GET', '/tasks/:id/activity', 'List what the agents said and did', {
    query: optionals({
      ...paging,
      handoffIndex: index,
      phaseIndex: index,
      order: oneOf('oldest', 'newest'),
      raw: fromQuery(t.boolean),
    }),
    reply: struct(pageFields(PhaseEvent)),
  }),

  diff: route('GET', '/tasks/:id/diff', 'List what the task or one handoff has changed', {
    query: optionals({
      handoffIndex: index,
      path: t.string,
      patches: fromQuery(t.boolean),
      // True gives what a merge would change on the base branch, or on `into`.
      unmerged: fromQuery(t.boolean),
      into: Text,
      // The `tree` of an earlier reply. Gives only what has changed since.
      since: Text,
    }),
    reply: Diff,
  }),
  forkTask: route('POST', '/tasks/:id/fork', 'Run again from a handoff, as a new task', {
    body: fields({ handoffIndex: Count }, { input: nullable(Text), agentName, ...choice }),
    reply: Task,
    status: 201,
  }),
  mergeTask: action('/tasks/:id/merge', 'Merge the work into its base branch, as one commit', {
    message: nullable(Text),
    ...branches,
  }),
  resolveConflicts: action('/tasks/:id/resolve', "Have an agent resolve a merge's conflicts", {
    agentName,
    ...branches,
  }),
  pushTask: action('/tasks/:id/push', 'Commit and push the branch, and open a pull request', {
    message: nullable(Text),
    remote: nullable(Text),
    pullRequest: t.boolean,
    // Each of these three also asks for a pull request.
    title: nullable(Text),
    body: nullable(t.string),
    follow: t.boolean,
    noVerify: t.boolean,
    ...branches,
  }),
  ...forgeRoutes,
  ...landingRoutes,
  ...recordRoutes,
  exportTask: route('GET', '/tasks/:id/export', "Read a task's whole record", {
    reply: TaskExport,
  }),
  report: route('GET', '/tasks/:id/report', 'Describe a task in Markdown', {
    reply: struct({ markdown: t.string }),
  }),
  importTask: route('POST', '/tasks/import', 'Add an exported task, under a new id', {
    query: inRepo,
    body: TaskExport,
    reply: Task,
    status: 201,
  }),
  clean: route(
    'POST',
    '/clean',
    'Free the worktrees of finished tasks, keeping their files in git',
    cleaning,
  ),

  openWorktree: route('POST', '/tasks/:id/worktree', "Make sure that the task's folder is there", {
    // `cwd` is the folder inside it where the task's agents work.
    reply: struct({ path: t.string, cwd: t.string }),
  }),
  getPreview: route('GET', '/tasks/:id/preview', "Describe the server of the task's files", {
    reply: Preview,
  }),
  startPreview: route('POST', '/tasks/:id/preview', "Serve the task's files with the dev command", {
    reply: Preview,
  }),
  stopPreview: route('DELETE', '/tasks/:id/preview', 'Stop serving them', { reply: Preview }),

  listKept: route('GET', '/kept', 'List the kept files of deleted tasks, newest first', {
    query: optionals({ ...paging, repo: Text }),
    reply: struct({ ...pageFields(KeptTask), skipped: list(SkippedFile) }),
  }),
  restoreKept: route('POST', '/kept/:id/restore', "Make a branch of a deleted task's files", {
    body: inRepo,
    reply: struct({ items: list(KeptTask) }),
  }),

  addAttachment: route('POST', '/tasks/:id/attachments', 'Attach a file', {
    query: struct({ filename: Text }),
    body: Bytes,
    reply: Task,
    status: 201,
  }),
  getAttachment: route('GET', '/tasks/:id/attachments/:filename', 'Download an attachment', {
    reply: Bytes,
  }),
  deleteAttachment: route('DELETE', '/tasks/:id/attachments/:filename', 'Remove an attachment', {
    reply: Task,
  }),

  listAgents: route('GET', '/agents', 'List agents, and the files that were skipped', {
    query: inRepo,
    reply: struct({ ...pageFields(AgentInfo), skipped: list(SkippedFile) }),
  }),
  getAgent: route('GET', '/agents/:name', 'Read an agent', { query: inRepo, reply: AgentInfo }),
  putAgent: route('PUT', '/agents/:name', 'Create or change an agent', {
    query: optionals({ repo: Text, copyOf: Text }),
    body: struct(agentFields),
    reply: AgentInfo,
  }),
  deleteAgent: route('DELETE', '/agents/:name', "Delete an agent's file", {
    query: inRepo,
    reply: Nothing,
  }),

  listWorkflows: route('GET', '/workflows', 'List workflows, and the files that did not load', {
    query: inRepo,
    reply: struct({ ...pageFields(WorkflowInfo), skipped: list(SkippedFile) }),
  }),

  inspectRepo: route('GET', '/repo', 'Describe the repository that holds a folder', {
    query: struct({ path: Text }),
    reply: RepoInfo,
  }),
  trustRepo: route('POST', '/repo/trust', 'Let a repository supply files that run code', {
    body: struct({ path: Text, trusted: t.boolean }),
    reply: RepoInfo,
  }),
  listFolders: route('GET', '/folders', 'List the folders in a folder', {
    query: optionals({ path: Text }),
    reply: Folder,
  }),
} as const

export type Routes = typeof routes

/** The query of `GET /events`, which answers with a stream and so stands outside the table. */
export const EventsQuery = optionals({
  /** Only this task's events. */
  taskId: Text,
  /** `task` and `deleted` events of every task, and the other kinds for this task alone. */
  focus: t.string,
})
export type EventsQuery = t.TypeOf<typeof EventsQuery>
