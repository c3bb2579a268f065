// A task that is loaded once and then kept current from the event stream.
import type { KnownStreamEvent, Result, Task } from '@baton/shared'
import type { Reply } from './commands.js'
import { fromResult, loaded, loading, type Remote } from './remote.js'

export interface LiveTask {
  readonly id: string
  readonly task: Remote<Task>
  /** Events that came before the task did. */
  readonly early: readonly KnownStreamEvent[]
  /** True from a new connection until the task has been loaded again. */
  readonly stale: boolean
}

export const awaitingTask = (id: string): LiveTask => ({
  id,
  task: loading,
  early: [],
  stale: true,
})

/** Replies and events race each other, and `seq` says which is newer. */
const applyEvent = (task: Task, event: KnownStreamEvent): Task => {
  if (event.kind === 'task' && event.data.seq >= task.seq)
    return { ...task, ...event.data, description: task.description }
  if (event.kind !== 'handoff' || event.data.seq < task.seq) return task
  const { handoffIndex, record, seq } = event.data
  const { agentChain } = task
  return { ...task, seq, agentChain: agentChain.toSpliced(handoffIndex, 1, record) }
}

export const withEvent = <M extends LiveTask>(model: M, event: KnownStreamEvent): M => {
  if (event.kind === 'deleted')
    return { ...model, task: { type: 'failed', detail: 'This task has been deleted.' } }
  if (event.kind !== 'task' && event.kind !== 'handoff') return model
  return model.task.type === 'loaded' && !model.stale
    ? { ...model, task: loaded(applyEvent(model.task.value, event)) }
    : { ...model, early: [...model.early, event] }
}

/** The stream carries no plan, graph or whole description, so even an older reply supplies them. */
export const withTask = <M extends LiveTask>(model: M, task: Task): M => {
  const known = model.task.type === 'loaded' ? model.task.value : null
  const newest =
    known && known.seq > task.seq
      ? { ...known, plan: task.plan, graph: task.graph, description: task.description }
      : task
  return { ...model, task: loaded(model.early.reduce(applyEvent, newest)), early: [], stale: false }
}

/** A reload that gets no answer leaves what is showing, for the stream to keep current. */
export const withLoaded = <M extends LiveTask>(model: M, result: Result<Task>): M => {
  if (result._tag === 'Right') return withTask(model, result.right)
  return model.task.type === 'loaded' && result.left.status === 0
    ? withTask(model, model.task.value)
    : { ...model, task: fromResult(result) }
}

/** False for a late reply about a task that was showing before. */
export const isForTask = ({ request: { params } }: Reply, id: string): boolean =>
  !params || !('id' in params) || params.id === id
