import { dueTurns, dueWakes, type RunTurn, type Wake } from '../handoffs/effects.js'
import { dueOperations, worktreeIsReserved, type RunOperation } from '../review/state.js'
import type { StreamRules } from '../stream/stream.js'
import { dueExecutors, type RunWorkflow } from '../workflows/advance.js'
import { hasWorkUnderWay } from '../workflows/state.js'
import { decide, type Command } from './decide.js'
import { evolveFromStart, type TaskState } from './evolve.js'
import type { Fact } from './facts.js'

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
