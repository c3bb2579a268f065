// Counts the tasks that need the user, and notifies when a task stops working.
import type { KnownStreamEvent, TaskSummary } from '@baton/shared'
import { clip, firstLine, laneOf, limits } from '@baton/shared/internal'
import { call, mainPathOf, toggle, type Cmd, type Reply, type Update } from '../core/index.js'
import { statusLabel } from '../features/tasks/status.js'
import type { Model } from './model.js'

const BODY_CHARS = 120

/** These requests have no `q`, which is how their replies differ from the board's own. */
export const loadLanes: readonly Cmd[] = [
  call('listTasks', { query: { lane: 'attention', limit: limits.pageItems } }),
  call('listTasks', { query: { lane: 'working', limit: limits.pageItems } }),
]

export const onLane = (model: Model, { request, result }: Reply<'listTasks'>): Model => {
  if (result._tag === 'Left') return model
  const ids = new Set(result.right.items.map(({ id }) => id))
  const isAttention = request.query?.lane === 'attention'
  return isAttention ? { ...model, needsUser: ids } : { ...model, working: ids }
}

type Ids = ReadonlySet<string>

const withMember = (ids: Ids, id: string, isMember: boolean): Ids =>
  isMember === ids.has(id) ? ids : toggle(ids, id)

const notification = ({ id, isChat, status, description }: TaskSummary): Cmd => ({
  type: 'Notify',
  title: statusLabel(status.type, status.type === 'waiting' ? status.reason : undefined),
  body: clip(firstLine(description), BODY_CHARS),
  path: mainPathOf({ id, isChat }),
})

export const onTaskEvent = (model: Model, event: KnownStreamEvent): Update<Model> => {
  if (event.kind !== 'task' && event.kind !== 'deleted') return [model, []]
  const { taskId } = event
  const task = event.kind === 'task' ? event.data : null
  const lane = task && laneOf(task.status)
  const needsUser = withMember(model.needsUser, taskId, lane === 'attention')
  const working = withMember(model.working, taskId, lane === 'working')
  const hasStopped =
    model.working.has(taskId) && lane !== 'working' && task?.status.type !== 'cancelled'
  const notifies = task && hasStopped && model.notifying && model.isLeader
  const isOver = lane === 'finished' || lane === 'ready'
  const isUnseen = isOver && !model.visible && (hasStopped || model.endedWhileHidden.has(taskId))
  const endedWhileHidden = withMember(model.endedWhileHidden, taskId, isUnseen)
  return [{ ...model, needsUser, working, endedWhileHidden }, notifies ? [notification(task)] : []]
}
