// Keeps count of the tasks that need the user, and says when one comes to need them or ends.
import type { KnownStreamEvent, TaskSummary } from '@baton/shared'
import { clip, firstLine, laneOf, limits } from '@baton/shared/internal'
import { statusWord } from '../views/status.js'
import { call, type Cmd, type ReplyTo, type Update } from './commands.js'
import type { Model } from './model.js'
import { homeOf } from './route.js'

const BODY_CHARS = 120

/** These have no `q`, which tells their replies from those for the board's columns. */
export const loadLanes: readonly Cmd[] = [
  call('listTasks', { query: { lane: 'attention', limit: limits.pageItems } }),
  call('listTasks', { query: { lane: 'working', limit: limits.pageItems } }),
]

export const onLane = (model: Model, { request, result }: ReplyTo<'listTasks'>): Model => {
  if (result._tag === 'Left') return model
  const ids = new Set(result.right.items.map(({ id }) => id))
  return request.query?.lane === 'attention'
    ? { ...model, needsUser: ids }
    : { ...model, working: ids }
}

const withMember = (
  ids: ReadonlySet<string>,
  id: string,
  isMember: boolean,
): ReadonlySet<string> =>
  isMember === ids.has(id)
    ? ids
    : new Set(isMember ? [...ids, id] : [...ids].filter((other) => other !== id))

const notice = ({ id, isChat, status, description }: TaskSummary): Cmd => ({
  type: 'Notify',
  title: statusWord(status.type, status.type === 'waiting' ? status.reason : undefined),
  body: clip(firstLine(description), BODY_CHARS),
  path: homeOf({ id, isChat }),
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
  const tell = task && hasStopped && model.notifying && model.isLookout
  const isOver = lane === 'finished' || lane === 'ready'
  const isUnseen = isOver && !model.visible && (hasStopped || model.endedUnseen.has(taskId))
  const endedUnseen = withMember(model.endedUnseen, taskId, isUnseen)
  return [{ ...model, needsUser, working, endedUnseen }, tell ? [notice(task)] : []]
}
