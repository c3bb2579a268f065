// A task's check, its place in the merge queue, and how far its base branch has moved on.
import type { Task } from '@baton/shared'
import { allows, isInQueue, type Drift } from '@baton/shared/internal'
import { call, isReply, startAction, successOf } from '../../core/index.js'
import type { Handlers, Receiver, Update } from '../../core/index.js'
import type * as Layout from '../tasks/layout.js'

/** Other tasks and the user move the base, and no event of this task tells of that. */
const DRIFT_AGE_MS = 15_000

export interface Model extends Layout.Model {
  readonly drift: Drift | null
  /** What the task was like when the drift was last asked for. Null has it asked for again. */
  readonly driftOf: string | null
  /** The first tick after its reply. Null until then. */
  readonly driftAtMs: number | null
  readonly isLoadingDrift: boolean
}

export const init = { drift: null, driftOf: null, driftAtMs: null, isLoadingDrift: false }

export const canLand = (task: Task): boolean =>
  allows(task, 'land') && task.base !== null && task.unmerged && !isInQueue(task.landing)

export const handlers = {
  ClickedCheck: (model, _, { id }) => startAction(model, call('checkTask', { params: { id } })),
  ClickedStopCheck: (model, _, { id }) => startAction(model, call('stopCheck', { params: { id } })),
  ClickedLeaveQueue: (model, _, { id }) =>
    startAction(model, call('leaveQueue', { params: { id } })),
  ClickedUpdate: (model, _, { id }) => startAction(model, call('updateTask', { params: { id } })),
} satisfies Handlers<Model, Task>

export const receive: Receiver<Model> = ({ driftAtMs, isLoadingDrift }, msg) => {
  if (isReply(msg, 'getDrift'))
    return [{ drift: successOf(msg, 'getDrift'), isLoadingDrift: false, driftAtMs: null }, []]
  if (msg.type === 'Connected' || isReply(msg, 'updateTask')) return [{ driftOf: null }, []]
  if (msg.type !== 'Ticked' || isLoadingDrift) return [{}, []]
  if (driftAtMs === null) return [{ driftAtMs: msg.nowMs }, []]
  return [msg.nowMs - driftAtMs > DRIFT_AGE_MS ? { driftOf: null } : {}, []]
}

export const sync = (model: Model, task: Task): Update<Partial<Model>> => {
  if (!task.base || !task.unmerged) return [{ drift: null, driftOf: null }, []]
  const driftOf = JSON.stringify([task.diffSize, task.handoffCount, task.status.type])
  if (!model.place || model.isLoadingDrift || model.driftOf === driftOf || task.operation)
    return [{}, []]
  return [{ driftOf, isLoadingDrift: true }, [call('getDrift', { params: { id: task.id } })]]
}
