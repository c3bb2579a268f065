// The tasks that a task waits for, and all that are joined to it that way.
import type { Task, TaskSummary } from '@baton/shared'
import { laneOf } from '@baton/shared/internal'
import { call, isReply, startAction, successOf } from '../../core/index.js'
import type { Handlers, Receiver, Update } from '../../core/index.js'
import type * as Layout from '../tasks/layout.js'

/** The page gets only its own task's events. */
const RELATED_AGE_MS = 3000

export interface Model extends Layout.Model {
  readonly related: readonly TaskSummary[]
  /** The task's `seq` when they were last asked for. Null has them asked for again. */
  readonly relatedOf: number | null
  readonly relatedAtMs: number
  readonly isLoadingRelated: boolean
}

export const init = { related: [], relatedOf: null, relatedAtMs: 0, isLoadingRelated: false }

export const handlers = {
  ClickedGoOnWithout: (model, _, { id }) =>
    startAction(model, call('resumeTask', { params: { id } })),
  ClickedStopWaiting: (model, { taskId }: { taskId: string }, { id, after }) => {
    const body = { after: after.filter((it) => it !== taskId) }
    return startAction(model, call('setDependencies', { params: { id }, body }))
  },
} satisfies Handlers<Model, Task>

const mayChange = ({ status, busy, unmerged }: TaskSummary): boolean =>
  busy || unmerged || laneOf(status) !== 'finished'

export const receive: Receiver<Model> = ({ related, relatedAtMs }, msg) => {
  if (isReply(msg, 'listRelated'))
    return [
      { related: successOf(msg, 'listRelated')?.items ?? related, isLoadingRelated: false },
      [],
    ]
  if (msg.type === 'Connected') return [{ relatedOf: null }, []]
  const isDue = msg.type === 'Ticked' && msg.nowMs - relatedAtMs > RELATED_AGE_MS
  return [isDue && related.some(mayChange) ? { relatedOf: null, relatedAtMs: msg.nowMs } : {}, []]
}

export const sync = (model: Model, task: Task): Update<Partial<Model>> => {
  if (task.after.length === 0 && task.partOf?.kind !== 'split')
    return [{ related: init.related }, []]
  if (!model.place || model.isLoadingRelated || model.relatedOf === task.seq) return [{}, []]
  return [
    { relatedOf: task.seq, isLoadingRelated: true },
    [call('listRelated', { params: { id: task.id } })],
  ]
}
