// Every feature's rules, status and effects, joined into what the engine runs.
import type { Status } from '@baton/shared'
import { laneOf } from '@baton/shared/internal'
import * as E from 'fp-ts/lib/Either.js'
import { attachmentRules } from '../attachments/attachments.js'
import { answerRules } from '../chat/answers.js'
import { questionWait } from '../chat/questions.js'
import { advanceChat, chatWait, queueRules } from '../chat/queue.js'
import { sendingRules } from '../chat/sending.js'
import { steeringRules } from '../chat/steering.js'
import { turnQuestionRules } from '../chat/turn-questions.js'
import { advanceHandoffs } from '../handoffs/advance.js'
import { dueTurns, dueWakes, handoffWaits, type RunTurn, type Wake } from '../handoffs/effects.js'
import { nodeRules } from '../handoffs/nodes.js'
import { liveHandoffs } from '../handoffs/queries.js'
import { handoffRules } from '../handoffs/rules.js'
import { permissionRules } from '../permissions/permissions.js'
import { advancePlanning, planningRules } from '../planning/planning.js'
import { reviewRules } from '../review/rules.js'
import { dueOperations, worktreeIsReserved, type RunOperation } from '../review/state.js'
import { rewindRules } from '../rewind/rules.js'
import { runRules } from '../runs/rules.js'
import type { Decision } from '../stream/refusal.js'
import { toEntries, type StreamRules } from '../stream/stream.js'
import type { CommandsOf } from '../stream/tables.js'
import type { TaskFact } from '../tasks/facts.js'
import { titleRules } from '../tasks/title.js'
import { terminalRules, terminalWait } from '../terminal/terminal.js'
import { advanceWorkflow, dueExecutors, workflowWait } from '../workflows/advance.js'
import type { RunWorkflow } from '../workflows/advance.js'
import { workflowRules } from '../workflows/rules.js'
import { hasWorkUnderWay, liveRun } from '../workflows/state.js'
import { worktreeRules } from '../worktrees/state.js'
import { evolve, evolveFromStart, type TaskState } from './evolve.js'
import type { Fact } from './facts.js'
import { handEditRules } from './hand-edit-rules.js'
import {
  advanceChecks,
  checkRules,
  dueChecks,
  isChecking,
  type RunCheck,
} from '../checks/checks.js'
import { dependencyRules } from '../dependencies/rules.js'
import { dependencyWait, dueDependencyEffects, isHeldBack } from '../dependencies/waiting.js'
import type { SetUpParts, WatchDependencies } from '../dependencies/waiting.js'
import { advanceLanding } from '../landing/advance.js'
import { dueLandingEffects, type LandingEffect } from '../landing/effects.js'
import { landingRules } from '../landing/rules.js'
import { landingWait } from '../landing/view.js'
import {
  advanceBisect,
  bisectRules,
  dueBisectSteps,
  isBisecting,
  type BisectStep,
} from '../bisect/state.js'
import { advanceFollowUp, forgeRules } from '../forge/rules.js'
import { pullRequestWait } from '../forge/state.js'
import { advanceScheduledRun } from '../schedules/quiet-run.js'

/** A question comes first, then anything else that needs the user, then a wait that ends by itself. */
const urgency = (status: Status): number =>
  status.type === 'waiting' ? Number(laneOf(status) === 'attention') : 2

const workingStatus = (task: TaskState): Status =>
  task.mainAgent?.role === 'planner' && !liveRun(task)
    ? { type: 'planning', agentName: task.mainAgent.agent.name }
    : { type: 'active' }

const statusOf = (task: TaskState): Status => {
  const waits = [
    questionWait(task),
    terminalWait(task),
    dependencyWait(task),
    ...handoffWaits(task),
    workflowWait(task),
    chatWait(task),
    landingWait(task),
    pullRequestWait(task),
  ].filter((it) => it !== null)
  const isWorking = liveHandoffs(task).length > 0 || liveRun(task) !== null
  const [mostUrgent] = waits.toSorted((a, b) => urgency(b) - urgency(a))
  return mostUrgent ?? (isWorking ? workingStatus(task) : task.statusAtRest)
}

const isSameStatus = (a: Status, b: Status): boolean => {
  const keys = Object.keys({ ...a, ...b })
  return JSON.stringify(a, keys) === JSON.stringify(b, keys)
}

/** The status is derived from what the features are waiting for, and recorded when it changes. */
const statusChanges = (task: TaskState): readonly TaskFact[] => {
  const status = statusOf(task)
  if (isSameStatus(status, task.status)) return []
  const from = task.status.type
  const lane = laneOf(task.status)
  const skipsWork =
    status.type === 'waiting' || status.type === 'awaiting_input'
      ? lane === 'ready' || lane === 'finished'
      : lane === 'finished' && laneOf(status) === 'finished'
  if (!skipsWork) return [{ type: 'StatusChanged', from, status }]
  // A task at rest is taken up before it waits or ends anew: when it is started with its budget
  // already spent, for example, or rewound.
  const working = workingStatus(task)
  return [
    { type: 'StatusChanged', from, status: working },
    { type: 'StatusChanged', from: working.type, status },
  ]
}

const rules = {
  ...titleRules,
  ...attachmentRules,
  ...worktreeRules,
  ...handoffRules,
  ...handEditRules,
  ...nodeRules,
  ...planningRules,
  ...permissionRules,
  ...workflowRules,
  ...reviewRules,
  ...answerRules,
  ...sendingRules,
  ...queueRules,
  ...steeringRules,
  ...turnQuestionRules,
  ...rewindRules,
  ...terminalRules,
  ...checkRules,
  ...landingRules,
  ...dependencyRules,
  ...bisectRules,
  ...forgeRules,
  ...runRules,
}

type Facts = readonly Fact[]
export type Command = CommandsOf<typeof rules>

/** Each gives the next facts that the state forces, or none. The first that gives any is taken. */
const advances: readonly ((task: TaskState, now: string) => Facts)[] = [
  advanceHandoffs,
  advancePlanning,
  advanceWorkflow,
  (task) => (task.terminal ? [] : advanceChat(task)),
  advanceLanding,
  advanceFollowUp,
  advanceScheduledRun,
  advanceChecks,
  advanceBisect,
]

const forcedFacts = (task: TaskState, now: string): Facts =>
  advances.reduce<Facts>((facts, advance) => (facts.length > 0 ? facts : advance(task, now)), [])

/**
 * Adds to `facts` all that follows from them, and last the change of status. So a status that would
 * hold only between two of those facts is never recorded.
 */
export const withConsequences = (task: TaskState, facts: Facts, now: string): Facts => {
  const next = toEntries(task.seq, facts, now).reduce(evolve, task)
  const forced = forcedFacts(next, now)
  const later = forced.length > 0 ? withConsequences(next, forced, now) : statusChanges(next)
  return [...facts, ...later]
}

export const decide = (task: TaskState, command: Command, now: string): Decision<Fact> => {
  // TypeScript cannot follow that the rule under a type takes the command of that type.
  const rule = rules[command.type] as (task: TaskState, command: Command) => Decision<Fact>
  return E.map((facts: Facts) => withConsequences(task, facts, now))(rule(task, command))
}

export type TaskEffect =
  | RunTurn
  | RunWorkflow
  | RunOperation
  | Wake
  | RunCheck
  | LandingEffect
  | WatchDependencies
  | SetUpParts
  | BisectStep

export const dueEffects = (task: TaskState): readonly TaskEffect[] => [
  ...[...dueTurns(task), ...dueExecutors(task)].filter(
    ({ hasBegun }) => hasBegun || !(worktreeIsReserved(task) || isHeldBack(task)),
  ),
  ...dueOperations(task),
  ...dueWakes(task),
  ...dueChecks(task),
  ...dueLandingEffects(task),
  ...dueDependencyEffects(task),
  ...dueBisectSteps(task),
]

/** Whether an agent, a workflow or git may be changing its files. */
export const isAtWork = (task: TaskState): boolean =>
  hasWorkUnderWay(task) || task.operation !== null

export const isBusy = (task: TaskState): boolean =>
  isAtWork(task) ||
  isChecking(task) ||
  isBisecting(task) ||
  task.landing?.stage === 'queued' ||
  dueDependencyEffects(task).length > 0

/** What the engine needs to run tasks. */
export const taskStream: StreamRules<TaskState, Fact, Command, TaskEffect> = {
  decide,
  evolve: evolveFromStart,
  dueEffects,
  isBusy,
}
