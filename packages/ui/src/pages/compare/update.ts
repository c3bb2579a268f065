// A fork beside the task that it came from.
import type { Task } from '@baton/shared'
import { call, type Cmd, type News, type Reply, type Update } from '../../app/commands.js'
import { awaitingTask, withEvent, withLoaded, type LiveTask } from '../../app/live-task.js'
import { fromResult, loading, valueOf, type Remote } from '../../app/remote.js'
import * as Diff from '../../parts/diff/update.js'

export interface Model extends LiveTask {
  readonly original: Remote<Task>
  /** The original's diff and the fork's, once the fork has said which task that is. */
  readonly diffs: readonly Diff.Model[]
  /** The tasks that have changed since the last tick. */
  readonly outdated: ReadonlySet<string>
}

export type Msg = News | { readonly type: 'Diff'; readonly taskId: string; readonly msg: Diff.Msg }

export const init = (id: string): Model => ({
  ...awaitingTask(id),
  original: loading,
  diffs: [],
  outdated: new Set(),
})

const loadTask = (id: string): Cmd => call('getTask', { params: { id } })

const reload = (model: Model, diff: Diff.Model): readonly Cmd[] =>
  diff.taskId === model.id ? [Diff.load(diff)] : [Diff.load(diff), loadTask(diff.taskId)]

const onDiff = (
  model: Model,
  taskId: string,
  change: (diff: Diff.Model) => Update<Diff.Model>,
): Update<Model> => {
  const changed = model.diffs.map((diff): Update<Diff.Model> =>
    diff.taskId === taskId ? change(diff) : [diff, []],
  )
  return [{ ...model, diffs: changed.map(([diff]) => diff) }, changed.flatMap(([, cmds]) => cmds)]
}

const onReply = (model: Model, reply: Reply): Update<Model> => {
  if (reply.route === 'diff')
    return onDiff(model, reply.request.params.id, (diff) => Diff.onReply(diff, reply))
  if (reply.route !== 'getTask') return [model, []]
  const { id } = reply.request.params
  if (id !== model.id)
    return [
      id === model.diffs[0]?.taskId ? { ...model, original: fromResult(reply.result) } : model,
      [],
    ]
  const next = withLoaded(model, reply.result)
  const origin = valueOf(next.task)?.forkedFrom
  const diffs =
    origin && model.diffs.length === 0 ? [Diff.init(origin.taskId), Diff.init(id)] : model.diffs
  return [{ ...next, diffs }, diffs.flatMap((diff) => reload(model, diff))]
}

export const update = (model: Model, msg: Msg): Update<Model> => {
  switch (msg.type) {
    case 'Connected':
      return [{ ...model, stale: true }, [loadTask(model.id)]]
    case 'Streamed': {
      const { taskId, kind } = msg.event
      const next = taskId === model.id ? withEvent(model, msg.event) : model
      return [
        kind === 'task' ? { ...next, outdated: new Set(model.outdated).add(taskId) } : next,
        [],
      ]
    }
    case 'Ticked':
      return [
        { ...model, outdated: new Set() },
        model.diffs
          .filter(({ taskId }) => model.outdated.has(taskId))
          .flatMap((diff) => reload(model, diff)),
      ]
    case 'Replied':
      return onReply(model, msg)
    case 'Diff':
      return onDiff(model, msg.taskId, (diff) => Diff.update(diff, msg.msg))
    default:
      return [model, []]
  }
}
