// Holds a task's work back until the work that it needs is on the base.
import type { Status } from '@baton/shared'
import { clip, waiting, type Dependency, type DependencyState } from '@baton/shared/internal'
import type { Effect } from '../stream/stream.js'
import { STATUS_CHARS } from '../tasks/state.js'
import { hasWorkUnderWay, liveRun } from '../workflows/state.js'
import type { DependenciesState, Split } from './state.js'

const isPlanning = (task: DependenciesState): boolean =>
  task.mainAgent?.role === 'planner' && !liveRun(task)

/** Whether its turns and its workflow must not begin. A planner may run at any time. */
export const isHeldBack = (task: DependenciesState): boolean =>
  !task.isReleased && task.dependencies.length > 0 && !isPlanning(task)

export const waitsForOthers = (task: DependenciesState): boolean =>
  isHeldBack(task) && (hasWorkUnderWay(task) || task.split?.isAwaited === true)

export const isLost = ({ state }: Dependency): boolean => state === 'failed' || state === 'deleted'

const stateText: Readonly<Record<DependencyState, string>> = {
  unstarted: 'has not been started',
  working: 'is under way',
  unlanded: 'is finished, but has not landed',
  failed: 'has failed or was cancelled',
  deleted: 'was deleted',
  met: 'is on the base',
}

const CHOICE = 'Resume this task to go on without that work, or cancel it.'

export const dependencyWait = (task: DependenciesState): Status | null => {
  if (!waitsForOthers(task)) return null
  const { dependencies, split } = task
  const [lost, open] = [
    dependencies.filter(isLost),
    dependencies.filter((it) => it.state !== 'met'),
  ]
  const isIdle = split?.due === null && open.some(({ state }) => state === 'unstarted')
  const describe = ({ title, state }: Dependency): string => `"${title}" ${stateText[state]}`
  const detail =
    lost.length > 0
      ? `It needs other work, but ${lost.map(describe).join(', and ')}. ${CHOICE}`
      : isIdle
        ? (split.problem ?? 'Some of its parts have not been started.')
        : `It waits until other work is on the base${open.length > 0 ? ': ' : ''}${open.map(({ title }) => `"${title}"`).join(', ')}.`
  const status = waiting('dependency', clip(detail, STATUS_CHARS))
  return lost.length > 0 || isIdle ? { ...status, needsUser: true } : status
}

export interface WatchDependencies extends Effect {
  readonly type: 'WatchDependencies'
}

export interface SetUpParts extends Effect {
  readonly type: 'SetUpParts'
  readonly split: Split
}

export const dueDependencyEffects = (
  task: DependenciesState,
): readonly (WatchDependencies | SetUpParts)[] => {
  const { split } = task
  if (split?.due) return [{ type: 'SetUpParts', id: `parts:${split.due.seq}`, split }]
  return waitsForOthers(task) ? [{ type: 'WatchDependencies', id: 'dependencies' }] : []
}
