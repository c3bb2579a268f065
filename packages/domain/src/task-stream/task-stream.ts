// Every feature's rules and effects, joined into what the engine runs.
import * as E from 'fp-ts/lib/Either.js'
import { attachmentRules } from '../attachments/attachments.js'
import { advanceChat, chatRules } from '../chat/rules.js'
import { advanceHandoffs } from '../handoffs/advance.js'
import { dueTurns, dueWakes, type RunTurn, type Wake } from '../handoffs/effects.js'
import { nodeRules } from '../handoffs/nodes.js'
import { handoffRules } from '../handoffs/rules.js'
import { permissionRules } from '../permissions/rules.js'
import { advancePlanning, planningRules } from '../planning/planning.js'
import { reviewRules } from '../review/rules.js'
import { dueOperations, worktreeIsReserved, type RunOperation } from '../review/state.js'
import { runRules } from '../runs/rules.js'
import type { Decision } from '../stream/refusal.js'
import { toEntries, type StreamRules } from '../stream/stream.js'
import type { CommandsOf } from '../stream/tables.js'
import { advanceWorkflow, dueExecutors, type RunWorkflow } from '../workflows/advance.js'
import { workflowRules } from '../workflows/rules.js'
import { hasWorkUnderWay } from '../workflows/state.js'
import { worktreeRules } from '../worktrees/state.js'
import { evolve, evolveFromStart, type TaskState } from './evolve.js'
import type { Fact } from './facts.js'
import { statusChanges } from './status.js'

const rules = {
  ...attachmentRules,
  ...worktreeRules,
  ...handoffRules,
  ...nodeRules,
  ...planningRules,
  ...permissionRules,
  ...workflowRules,
  ...reviewRules,
  ...chatRules,
  ...runRules,
}

export type Command = CommandsOf<typeof rules>

/** Each gives the next facts that the state forces, or none. The first that gives any is taken. */
const advances: readonly ((task: TaskState, now: string) => readonly Fact[])[] = [
  advanceHandoffs,
  advancePlanning,
  advanceWorkflow,
  advanceChat,
]

const forcedFacts = (task: TaskState, now: string): readonly Fact[] =>
  advances.reduce<readonly Fact[]>(
    (facts, advance) => (facts.length > 0 ? facts : advance(task, now)),
    [],
  )

/**
 * Adds to `facts` all that follows from them, and last the change of status. So a status that would
 * hold only between two of those facts is never recorded.
 */
export const withConsequences = (
  task: TaskState,
  facts: readonly Fact[],
  now: string,
): readonly Fact[] => {
  const next = toEntries(task.seq, facts, now).reduce(evolve, task)
  const forced = forcedFacts(next, now)
  return [
    ...facts,
    ...(forced.length > 0 ? withConsequences(next, forced, now) : statusChanges(next)),
  ]
}

export const decide = (task: TaskState, command: Command, now: string): Decision<Fact> => {
  // TypeScript cannot follow that the rule under a type takes the command of that type.
  const rule = rules[command.type] as (task: TaskState, command: Command) => Decision<Fact>
  return E.map((facts: readonly Fact[]) => withConsequences(task, facts, now))(rule(task, command))
}

export type TaskEffect = RunTurn | RunWorkflow | RunOperation | Wake

export const dueEffects = (task: TaskState): readonly TaskEffect[] => [
  ...[...dueTurns(task), ...dueExecutors(task)].filter(
    ({ hasBegun }) => hasBegun || !worktreeIsReserved(task),
  ),
  ...dueOperations(task),
  ...dueWakes(task),
]

export const isBusy = (task: TaskState): boolean => hasWorkUnderWay(task) || task.operation !== null

/** What the engine needs to run tasks. */
export const taskStream: StreamRules<TaskState, Fact, Command, TaskEffect> = {
  decide,
  evolve: evolveFromStart,
  dueEffects,
  isBusy,
}
