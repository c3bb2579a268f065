// A task that is loaded once and then kept current from the event stream.
import { Task, type KnownStreamEvent, type Result } from '@baton/shared'
import { receiveAll, updateWith } from '../../core/feature.js'
import type { Handlers, PageModule, Receiver } from '../../core/feature.js'
import { call, finishAction, fromResult, loaded, loading } from '../../core/index.js'
import type { Cmd, HasAction, Remote, Reply, RuntimeMsg, Update } from '../../core/index.js'
import { valueOf } from '../../core/remote.js'

/** What all the features on a task's page share: the task, and one action at a time. */
export interface TaskModel extends HasAction {
  readonly id: string
  readonly task: Remote<Task>
  /** True from each new connection until the task has been loaded again. */
  readonly stale: boolean
  readonly isDeleted: boolean
  /** The events that arrived while the task was stale. They are applied once it has loaded. */
  readonly bufferedEvents: readonly KnownStreamEvent[]
}

export const initTask = (id: string): TaskModel => ({
  id,
  task: loading,
  stale: true,
  isDeleted: false,
  bufferedEvents: [],
  action: null,
})

export const loadTask = (id: string): Cmd => call('getTask', { params: { id } })

/** An event may arrive after a newer reply. Then its `seq` is lower, and it is ignored. */
const applyEvent = (task: Task, event: KnownStreamEvent): Task => {
  if (event.kind === 'task' && event.data.seq >= task.seq)
    return { ...task, ...event.data, description: task.description }
  if (event.kind !== 'handoff' || event.data.seq < task.seq) return task
  const { handoffIndex, record, seq } = event.data
  return { ...task, seq, agentChain: task.agentChain.toSpliced(handoffIndex, 1, record) }
}

const withEvent = <M extends TaskModel>(model: M, event: KnownStreamEvent): M => {
  if (event.kind === 'deleted')
    return {
      ...model,
      isDeleted: true,
      task: { type: 'failed', detail: 'This task has been deleted.' },
    }
  if (event.kind !== 'task' && event.kind !== 'handoff') return model
  return model.task.type === 'loaded' && !model.stale
    ? { ...model, task: loaded(applyEvent(model.task.value, event)) }
    : { ...model, bufferedEvents: [...model.bufferedEvents, event] }
}

/** Events carry no plan, graph or full description, so those are taken even from an older reply. */
const withTask = <M extends TaskModel>(model: M, task: Task): M => {
  const known = valueOf(model.task)
  const { plan, proposedParts, graph, description } = task
  const newest =
    known && known.seq > task.seq ? { ...known, plan, proposedParts, graph, description } : task
  const current = model.bufferedEvents.reduce(applyEvent, newest)
  return { ...model, task: loaded(current), bufferedEvents: [], stale: false }
}

/** If a reload cannot reach the server (status 0), the task stays and events go on updating it. */
const withResult = <M extends TaskModel>(model: M, result: Result<Task>): M => {
  if (result._tag === 'Right') return withTask(model, result.right)
  return model.task.type === 'loaded' && result.left.status === 0
    ? withTask(model, model.task.value)
    : { ...model, task: fromResult(result) }
}

/** False for another task's event, and for a late reply to a page that the user has left. */
const isAbout = (id: string, msg: RuntimeMsg): boolean => {
  if (msg.type === 'Streamed') return msg.event.taskId === id
  if (msg.type !== 'Replied') return true
  const params: Readonly<Record<string, string>> = msg.request.params ?? {}
  return (params.id ?? id) === id
}

const withReply = <M extends TaskModel>(model: M, reply: Reply): M => {
  if (reply.route === 'getTask') return withResult(model, reply.result)
  const [next] = finishAction(model, reply)
  const value = reply.result._tag === 'Right' && reply.result.right
  return Task.is(value) && value.id === model.id ? withTask(next, value) : next
}

/**
 * Handles a runtime message on a task's page. The features get it first, so they can see which
 * action a reply ends. Then that action is finished, and a reply that is the task replaces it.
 */
export const receiveForTask = <M extends TaskModel>(
  model: M,
  msg: RuntimeMsg,
  features: readonly Receiver<NoInfer<M>>[],
): Update<M> => {
  if (!isAbout(model.id, msg)) return [model, []]
  const [next, cmds] = receiveAll(model, msg, features)
  if (msg.type === 'Connected')
    return [{ ...finishAction(next, msg)[0], stale: true }, [loadTask(model.id), ...cmds]]
  if (msg.type === 'Streamed') return [withEvent(next, msg.event), cmds]
  return [msg.type === 'Replied' ? withReply(next, msg) : next, cmds]
}

/** A feature on a task's page. Its handlers are also given the loaded task. */
interface Feature<Model> {
  readonly handlers: Handlers<Model, Task>
  readonly receive?: Receiver<Model>
  /** Runs after every message, for what follows from the whole model and not from one change. */
  readonly sync?: (model: Model, task: Task) => Update<Partial<Model>>
}

type HandlerIn<Table> = Table extends unknown ? Table[keyof Table] : never

/** The intersection of the models that the tables' handlers take. */
export type ModelOf<Tables> =
  HandlerIn<Tables> extends (model: infer Model, ...rest: never[]) => unknown ? Model : never

/** The transcript need not wait for git to say whether the work is merged, so that request goes last. */
const recordFirst = (id: string, [load, ...others]: readonly Cmd[]): readonly Cmd[] => [
  call('getTask', { params: { id }, query: { recorded: true } }),
  ...others,
  ...(load ? [load] : []),
]

export const taskPage = <Model extends TaskModel>(
  features: readonly Feature<Model>[],
  ...more: readonly Receiver<Model>[]
): Required<Pick<PageModule<Model>, 'update' | 'receive'>> => {
  const update = updateWith(...features.map(({ handlers }) => handlers))
  const receivers = [...features.flatMap(({ receive }) => receive ?? []), ...more]
  const synced = (updated: Update<Model>): Update<Model> =>
    features.reduce<Update<Model>>(([model, cmds], { sync }) => {
      if (!sync || model.task.type !== 'loaded') return [model, cmds]
      const [changes, more] = sync(model, model.task.value)
      return [{ ...model, ...changes }, [...cmds, ...more]]
    }, updated)
  return {
    update: (model, msg) =>
      model.task.type === 'loaded' ? synced(update(model, msg, model.task.value)) : [model, []],
    receive: (model, msg) => {
      const [next, cmds] = synced(receiveForTask(model, msg, receivers))
      const isFirstLoad = msg.type === 'Connected' && model.task.type !== 'loaded'
      return [next, isFirstLoad ? recordFirst(model.id, cmds) : cmds]
    },
  }
}
