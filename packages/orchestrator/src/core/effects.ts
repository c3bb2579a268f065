import type { FactOf, Handoff, TaskState } from '@baton/shared/internal'
import { turnBarrier } from './budget.js'
import type { TurnId } from './command.js'
import { deadlineOf } from './deadlines.js'
import { liveHandoffs } from './handoffs.js'
import { executorDue } from './workflow.js'

/** Something that the runtime must be doing. It keeps its `id` for as long as it is due. */
export type Effect =
  | (TurnId & {
      readonly type: 'RunTurn'
      readonly id: string
      /** `due`: not begun. `running`: begun, perhaps by a server that died. `stop`: end it. */
      readonly stage: 'due' | 'running' | 'stop'
    })
  | {
      readonly type: 'RunWorkflow'
      readonly id: string
      readonly attempt: number
      readonly stage: 'due' | 'running' | 'stop'
    }
  | { readonly type: 'FinishMerge'; readonly id: string; readonly merge: FactOf<'MergePrepared'> }
  | { readonly type: 'Wake'; readonly id: string; readonly atMs: number }

const runTurn = ({ index, attempt, step, abandoned, stopReason }: Handoff): Effect => {
  const turn = { handoffIndex: index, attempt: step.type === 'running' ? attempt : attempt + 1 }
  const stage = step.type !== 'running' ? 'due' : abandoned || stopReason ? 'stop' : 'running'
  return { type: 'RunTurn', id: `turn:${index}:${turn.attempt}`, ...turn, stage }
}

/** Turns that share a worktree run one at a time. */
const turnHolders = (state: TaskState): readonly Handoff[] => {
  const running = state.open.filter(({ step }) => step.type === 'running')
  const queued = turnBarrier(state)
    ? []
    : liveHandoffs(state).filter(({ step }) => step.type === 'queued')
  return [...running, ...queued].filter(
    ({ side }, at, all) => all.findIndex((other) => other.side === side) === at,
  )
}

const finishMerge = ({ files: { merging } }: TaskState): readonly Effect[] =>
  merging ? [{ type: 'FinishMerge', id: `merge:${merging.commit}`, merge: merging }] : []

const runWorkflow = (state: TaskState): readonly Effect[] => {
  const { executor } = state
  if (executor.stage === 'none' && !executorDue(state)) return []
  const attempt = executor.attempt + Number(executor.stage === 'none')
  const stage = ({ none: 'due', running: 'running', stale: 'stop' } as const)[executor.stage]
  return [{ type: 'RunWorkflow', id: `workflow:${attempt}`, attempt, stage }]
}

export const dueEffects = (state: TaskState): readonly Effect[] => {
  const wakes = state.open
    .flatMap((handoff) => deadlineOf(state, handoff) ?? [])
    .map(({ atMs }): Effect => ({ type: 'Wake', id: `wake:${atMs}`, atMs }))
  return [
    ...turnHolders(state).map(runTurn),
    ...runWorkflow(state),
    ...finishMerge(state),
    ...wakes,
  ]
}
