// The Compare tab: a fork beside the task that it came from.
import type { Task } from '@baton/shared'
import { fromResult, isReply, loading, updateWith, valueOf } from '../../core/index.js'
import type { Cmd, Handlers, MsgOf, Remote, RuntimeMsg, Update } from '../../core/index.js'
import * as Diff from '../review/diff.js'
import { initTask, loadTask, receiveForTask, type TaskModel } from '../tasks/live-task.js'

export interface Model extends TaskModel {
  readonly original: Remote<Task>
  /** The original's diff and the fork's, or none until the fork has loaded. */
  readonly diffs: readonly Diff.Model[]
  /** The tasks that have changed since the last tick. */
  readonly outdated: ReadonlySet<string>
}

export const init = (id: string): Model => ({
  ...initTask(id),
  original: loading,
  diffs: [],
  outdated: new Set(),
})

const reload = (model: Model, diff: Diff.Model): readonly Cmd[] =>
  diff.taskId === model.id ? [Diff.load(diff)] : [Diff.load(diff), loadTask(diff.taskId)]

type DiffChange = (diff: Diff.Model) => Update<Diff.Model>

const updateDiffs = (model: Model, change: DiffChange): Update<Model> => {
  const changed = model.diffs.map(change)
  return [{ ...model, diffs: changed.map(([diff]) => diff) }, changed.flatMap(([, cmds]) => cmds)]
}

const handlers = {
  UsedDiff: (model, { taskId, msg }: { taskId: string; msg: Diff.Msg }) =>
    updateDiffs(model, (diff) => (diff.taskId === taskId ? Diff.update(diff, msg) : [diff, []])),
} satisfies Handlers<Model>

export type Msg = MsgOf<typeof handlers>

export const update = updateWith<Model>(handlers)

const loadBoth = (model: Model): Update<Model> => {
  const origin = valueOf(model.task)?.forkedFrom
  const isFirstLoad = origin && model.diffs.length === 0
  const diffs = isFirstLoad ? [Diff.init(origin.taskId), Diff.init(model.id)] : model.diffs
  return [{ ...model, diffs }, diffs.flatMap((diff) => reload(model, diff))]
}

export const receive = (earlier: Model, msg: RuntimeMsg): Update<Model> => {
  const [model, cmds] = receiveForTask(earlier, msg, [])
  if (msg.type === 'Streamed' && (msg.event.kind === 'task' || msg.event.kind === 'deleted'))
    return [{ ...model, outdated: new Set(model.outdated).add(msg.event.taskId) }, []]
  if (msg.type === 'Ticked') {
    const changed = model.diffs.filter(({ taskId }) => model.outdated.has(taskId))
    return [{ ...model, outdated: new Set() }, changed.flatMap((diff) => reload(model, diff))]
  }
  if (isReply(msg, 'diff') || isReply(msg, 'why'))
    return updateDiffs(model, (diff) => Diff.receive(diff, msg))
  if (!isReply(msg, 'getTask')) return [model, cmds]
  const { id } = msg.request.params
  if (id === model.diffs[0]?.taskId) return [{ ...model, original: fromResult(msg.result) }, []]
  return id === model.id ? loadBoth(model) : [model, []]
}
