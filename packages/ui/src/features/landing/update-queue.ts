// The merge queues of all repositories, and what has come out of them lately.
import type { TaskSummary } from '@baton/shared'
import {
  call,
  finishAction,
  fromResult,
  isReply,
  loading,
  mapRemote,
  startAction,
  successOf,
  updateWith,
} from '../../core/index.js'
import type { Handlers, HasAction, Remote, RuntimeMsg, Update } from '../../core/index.js'

const RECENT_TASKS = 100

export interface Model extends HasAction {
  readonly queued: Remote<readonly TaskSummary[]>
  readonly recent: readonly TaskSummary[]
  /** Whether a task has changed since the last tick. */
  readonly isOutdated: boolean
}

export const init: Model = { action: null, queued: loading, recent: [], isOutdated: false }

const load = [call('listQueue', {}), call('listTasks', { query: { limit: RECENT_TASKS } })]

export const handlers = {
  ClickedLeave: (model, { id }: { id: string }) =>
    startAction(model, call('leaveQueue', { params: { id } })),
} satisfies Handlers<Model>

export const update = updateWith<Model>(handlers)

export const receive = (model: Model, msg: RuntimeMsg): Update<Model> => {
  if (msg.type === 'Connected' || (msg.type === 'Ticked' && model.isOutdated))
    return [{ ...model, isOutdated: false }, load]
  if (msg.type === 'Streamed') return [{ ...model, isOutdated: true }, []]
  if (isReply(msg, 'listQueue'))
    return [{ ...model, queued: mapRemote(fromResult(msg.result), ({ items }) => items) }, []]
  return finishAction({ ...model, recent: successOf(msg, 'listTasks')?.items ?? model.recent }, msg)
}
