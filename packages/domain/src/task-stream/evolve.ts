import { attachmentReducers } from '../attachments/attachments.js'
import { budgetReducers, initialBudgets } from '../budgets/budgets.js'
import { evolveConversation, initialConversation } from '../chat/conversation.js'
import type { ConversationState } from '../chat/conversation.js'
import { chatReducers } from '../chat/facts.js'
import { steeringReducers } from '../chat/steering.js'
import { turnQuestionReducers } from '../chat/turn-questions.js'
import { handEditReducers } from '../handoffs/hand-edits.js'
import { nodeReducers } from '../handoffs/nodes.js'
import { handoffReducers } from '../handoffs/reducers.js'
import { initialHandoffs } from '../handoffs/state.js'
import { modelReducers } from '../models/choice.js'
import { accessReducers, initialAccess } from '../permissions/access.js'
import { initialPermissions, permissionReducers } from '../permissions/permissions.js'
import type { PermissionsState } from '../permissions/permissions.js'
import { planningReducers } from '../planning/planning.js'
import { initialReview, reviewReducers } from '../review/state.js'
import { initialRewind, rewindReducers, type RewindState } from '../rewind/state.js'
import type { Entry } from '../stream/stream.js'
import { applyTable, type ByFact } from '../stream/tables.js'
import type { TaskCreated } from '../tasks/facts.js'
import { initialTaskInfo, taskReducers } from '../tasks/state.js'
import { terminalReducers } from '../terminal/terminal.js'
import { workflowReducers } from '../workflows/reducers.js'
import { initialWorkflows } from '../workflows/state.js'
import { initialWorktrees, worktreeReducers } from '../worktrees/state.js'
import { factTable, toHistoryEvent, type Fact, type TaskEntry } from './facts.js'
import { checkReducers, initialChecks } from '../checks/checks.js'
import {
  dependencyReducers,
  initialDependencies,
  type DependenciesState,
} from '../dependencies/state.js'
import { landingReducers } from '../landing/state.js'
import { bisectReducers, type BisectState } from '../bisect/state.js'
import { initialSpending, spendingReducers, type SpendingState } from '../spending/turns.js'
import { initialIssue, issueReducers } from '../forge/issue.js'
import { initialForge, pullRequestReducers, type ForgeState } from '../forge/state.js'

/** Everything that the facts of one task add up to. Each feature declares its own part. */
export interface TaskState
  extends
    PermissionsState,
    ConversationState,
    RewindState,
    DependenciesState,
    BisectState,
    ForgeState,
    SpendingState {}

const initialState = (entry: Entry<TaskCreated>): TaskState => ({
  // With a spread first, V8 would give each task a shape of its own, and be slow with all of them.
  attachments: [],
  ...initialTaskInfo(entry),
  ...initialWorktrees(entry.fact),
  ...initialBudgets(entry.fact),
  ...initialHandoffs,
  ...initialAccess,
  ...initialPermissions,
  ...initialWorkflows,
  ...initialReview,
  ...initialRewind,
  terminal: null,
  ...initialChecks,
  landing: null,
  ...initialDependencies,
  bisect: null,
  ...initialIssue,
  ...initialForge,
  ...initialSpending,
  conversation: initialConversation(entry.at),
})

/** A feature comes after those that it imports, and sees what they made of the same fact. Only a rewind needs the state before. */
const reducers: readonly Partial<ByFact<TaskState, Fact, Partial<TaskState>>>[] = [
  rewindReducers,
  taskReducers,
  attachmentReducers,
  worktreeReducers,
  budgetReducers,
  modelReducers,
  handoffReducers,
  handEditReducers,
  nodeReducers,
  planningReducers,
  accessReducers,
  permissionReducers,
  workflowReducers,
  reviewReducers,
  chatReducers,
  steeringReducers,
  turnQuestionReducers,
  terminalReducers,
  checkReducers,
  landingReducers,
  dependencyReducers,
  bisectReducers,
  issueReducers,
  pullRequestReducers,
  spendingReducers,
]

/** Most facts concern few features, so the others are not asked each time that a log is read. */
const reducersByType = new Map(
  Object.keys(factTable).map((type) => [type, reducers.filter((table) => type in table)]),
)

export const evolve = (before: TaskState, entry: TaskEntry): TaskState => {
  // One copy is made for each fact, and the reducers' changes are written into it.
  const task = { ...before, seq: entry.seq, updatedAt: entry.at }
  for (const table of reducersByType.get(entry.fact.type) ?? [])
    Object.assign(task, applyTable(table, task, entry))
  task.conversation = evolveConversation(task, entry, toHistoryEvent(entry))
  return task
}

/** As `evolve`, from the very first entry. It stays null for a log that does not create a task. */
export const evolveFromStart = (task: TaskState | null, entry: TaskEntry): TaskState | null => {
  if (task) return evolve(task, entry)
  const { fact } = entry
  return fact.type === 'TaskCreated' ? initialState({ ...entry, fact }) : null
}

export const foldTask = (entries: readonly TaskEntry[]): TaskState | null =>
  entries.reduce(evolveFromStart, null)
