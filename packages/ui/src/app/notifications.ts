// Notifies when a task stops working, and counts those that end while the tab is hidden.
import type { KnownStreamEvent, TaskSummary } from '@baton/shared'
import { laneOf } from '@baton/shared/internal'
import { mainPathOf, toggle, type Cmd, type Update } from '../core/index.js'
import { badgeOf } from '../features/tasks/status.js'
import type { Model } from './model.js'

const notification = (task: TaskSummary): Cmd => ({
  type: 'Notify',
  title: badgeOf(task)[0],
  body: task.title,
  path: mainPathOf(task),
})

/** `model` does not have the event yet. */
export const onTaskEvent = (model: Model, event: KnownStreamEvent): Update<Partial<Model>> => {
  if (event.kind !== 'task' && event.kind !== 'deleted') return [{}, []]
  const { taskId } = event
  const [before, task] = [model.tasks.get(taskId), event.kind === 'task' ? event.data : null]
  const lane = task && laneOf(task.status)
  const wasWorking = before !== undefined && laneOf(before.status) === 'working'
  const hasStopped = wasWorking && lane !== 'working' && task?.status.type !== 'cancelled'
  const notifies = task && hasStopped && model.notifying && model.isLeader
  const isOver = lane === 'finished' || lane === 'ready'
  const ended = model.endedWhileHidden
  const isUnseen = isOver && !model.visible && (hasStopped || ended.has(taskId))
  const endedWhileHidden = isUnseen === ended.has(taskId) ? ended : toggle(ended, taskId)
  return [{ endedWhileHidden }, notifies ? [notification(task)] : []]
}
