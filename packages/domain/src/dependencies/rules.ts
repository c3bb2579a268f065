import { clip, firstLine, type Dependency } from '@baton/shared/internal'
import * as E from 'fp-ts/lib/Either.js'
import { tellAgent, type SendingFact } from '../chat/sending.js'
import { repairPrompt } from '../landing/repair-prompt.js'
import type { BaseUpdate } from '../landing/rules.js'
import type { ReviewFact } from '../review/facts.js'
import { checked, noObstacle, prepend, refuse, unlessRefused } from '../stream/refusal.js'
import type { Decision } from '../stream/refusal.js'
import { fitsInPrompt, statusAllows } from '../tasks/state.js'
import { hasWorkUnderWay } from '../workflows/state.js'
import type { DependenciesState, DependencyFact, NewPart, PartsStart } from './state.js'
import { isLost, waitsForOthers } from './waiting.js'

const TITLE_CHARS = 80

type DependencyDecision = Decision<DependencyFact | ReviewFact | SendingFact>

export const partAsDependency = ({ id, description }: NewPart): Dependency => ({
  taskId: id,
  title: clip(firstLine(description), TITLE_CHARS),
  state: 'unstarted',
})

/** A task that was split has no work of its own, so it is complete when it waits for nothing. */
const released = (task: DependenciesState): readonly (DependencyFact | SendingFact)[] => [
  { type: 'DependenciesMet' },
  ...(hasWorkUnderWay(task)
    ? []
    : [{ type: 'TaskSettled', status: { type: 'completed' } } as const]),
]

const replaced = (
  task: DependenciesState,
  dependencies: readonly Dependency[],
): DependencyDecision =>
  E.right([
    { type: 'DependenciesSet', dependencies },
    ...(dependencies.length === 0 && waitsForOthers(task) ? released(task) : []),
  ])

/** What a resume means for a task that waits for others. */
export const goOnWithoutLost = (task: DependenciesState): DependencyDecision =>
  task.dependencies.some(isLost)
    ? replaced(
        task,
        task.dependencies.filter((it) => !isLost(it)),
      )
    : refuse('conflict', 'It goes on by itself when the work that it needs is on the base.')

export const obstacleToSplit = (task: DependenciesState): string | null => {
  if (task.split) return 'The task has been split already.'
  return task.isReleased ? 'Work on the task has begun, so it cannot be split.' : null
}

export interface SplitRequest {
  readonly parts: readonly NewPart[]
  readonly baseBranch: string | null
  readonly start: PartsStart | null
}

export const dependencyRules = {
  SetDependencies: (
    task: DependenciesState,
    { dependencies }: { dependencies: readonly Dependency[] },
  ): DependencyDecision =>
    task.isReleased
      ? refuse('conflict', 'Work on the task has begun, so it can no longer wait for others.')
      : replaced(task, dependencies),

  /** What was seen of tasks that it no longer waits for is dropped. */
  NoteDependencies: (
    task: DependenciesState,
    { seen }: { seen: readonly Dependency[] },
  ): DependencyDecision => {
    const dependencies = task.dependencies.map(
      (known) => seen.find(({ taskId }) => taskId === known.taskId) ?? known,
    )
    const isNews = JSON.stringify(dependencies) !== JSON.stringify(task.dependencies)
    return E.right(
      isNews && waitsForOthers(task) ? [{ type: 'DependenciesNoted', dependencies }] : [],
    )
  },

  /** `update` is for a task that has a worktree already, as it does after planning. */
  Release: (
    task: DependenciesState,
    { update }: { update: BaseUpdate | null },
  ): DependencyDecision => {
    if (!waitsForOthers(task) || task.dependencies.some(({ state }) => state !== 'met'))
      return refuse('conflict', 'It does not wait for work that is all on the base.')
    const facts = [...(update?.fact ? [update.fact] : []), ...released(task)]
    return update?.news.conflicts.length
      ? prepend(
          facts,
          tellAgent(
            { ...task, seq: task.seq + facts.length },
            repairPrompt(null, update.news),
            update.recipient,
          ),
        )
      : E.right(facts)
  },

  Split: (
    task: DependenciesState,
    { parts, baseBranch, start }: SplitRequest,
  ): DependencyDecision =>
    unlessRefused<DependencyFact>(
      [
        noObstacle(obstacleToSplit(task)),
        statusAllows(task, 'plan'),
        fitsInPrompt('tasks', parts.map(({ description }) => description).join('')),
      ],
      { type: 'TaskSplit', parts, inherited: task.dependencies, baseBranch },
      { type: 'DependenciesSet', dependencies: parts.map(partAsDependency) },
      ...(start ? [{ type: 'PartsStartAsked', start } as const] : []),
    ),

  StartParts: (task: DependenciesState, { start }: { start: PartsStart }): DependencyDecision =>
    checked([noObstacle(task.split ? null : 'The task has no parts.')], () =>
      E.right([{ type: 'PartsStartAsked', start }]),
    ),

  NotePartsSetUp: (
    task: DependenciesState,
    command: { seq: number; problem: string | null },
  ): DependencyDecision =>
    E.right(
      task.split?.due?.seq === command.seq
        ? [{ type: 'PartsSetUp', problem: command.problem }]
        : [],
    ),
}
