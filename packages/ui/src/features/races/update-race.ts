// One race: its entrants side by side.
import type { Race, TaskSummary } from '@baton/shared'
import {
  call,
  finishAction,
  fromResult,
  isReply,
  loaded,
  loading,
  startAction,
  successOf,
  updateWith,
  valueOf,
} from '../../core/index.js'
import type {
  Cmd,
  Handlers,
  HasAction,
  MsgOf,
  Remote,
  RuntimeMsg,
  Update,
} from '../../core/index.js'
import * as Diff from '../review/diff.js'

export interface Model extends HasAction {
  readonly id: string
  readonly race: Remote<Race>
  /** By the entrant's task. Null is one that has been deleted. */
  readonly tasks: Readonly<Record<string, TaskSummary | null>>
  readonly diffs: readonly Diff.Model[]
  /** The tasks that have changed since the last tick. */
  readonly outdated: ReadonlySet<string>
  /** The entrant that the user is asked about, before the others are deleted. */
  readonly keeping: string | null
}

export const init = (id: string): Model => ({
  id,
  action: null,
  race: loading,
  tasks: {},
  diffs: [],
  outdated: new Set(),
  keeping: null,
})

const updateDiffs = (
  model: Model,
  change: (diff: Diff.Model) => Update<Diff.Model>,
): Update<Model> => {
  const changed = model.diffs.map(change)
  return [{ ...model, diffs: changed.map(([diff]) => diff) }, changed.flatMap(([, cmds]) => cmds)]
}

const handlers = {
  UsedDiff: (model, { taskId, msg }: { taskId: string; msg: Diff.Msg }) =>
    updateDiffs(model, (diff) => (diff.taskId === taskId ? Diff.update(diff, msg) : [diff, []])),
  ChoseToKeep: (_, { taskId }: { taskId: string | null }) => [{ keeping: taskId }, []],
  ConfirmedKeep: (model, { taskId }: { taskId: string }) =>
    startAction(model, call('keepEntrant', { params: { id: model.id }, body: { taskId } })),
  ClickedForget: (model) => startAction(model, call('deleteRace', { params: { id: model.id } })),
} satisfies Handlers<Model>

export type Msg = MsgOf<typeof handlers>

export const update = updateWith<Model>(handlers)

const loadRace = ({ id }: Model): Cmd => call('getRace', { params: { id } })

const loadEntrant = (diff: Diff.Model): readonly Cmd[] => [
  Diff.load(diff),
  call('getTask', { params: { id: diff.taskId } }),
]

const withRace = (model: Model, race: Race): Update<Model> => {
  if (model.diffs.length > 0) return [{ ...model, race: loaded(race) }, []]
  const diffs = race.entrants.map(({ taskId }) => Diff.init(taskId))
  return [{ ...model, race: loaded(race), diffs }, diffs.flatMap(loadEntrant)]
}

const withTask = (model: Model, id: string, task: TaskSummary | null): Model => {
  const known = model.tasks[id]
  return task && known && known.seq > task.seq
    ? model
    : { ...model, tasks: { ...model.tasks, [id]: task } }
}

/** A race has no events of its own, so it is read again for as long as it runs. */
const onTick = (model: Model): Update<Model> => {
  const changed = model.diffs.filter(
    ({ taskId }) => model.outdated.has(taskId) && model.tasks[taskId],
  )
  const isLive = model.outdated.size > 0 || valueOf(model.race)?.state === 'running'
  return [
    { ...model, outdated: new Set() },
    [...(isLive ? [loadRace(model)] : []), ...changed.map((it) => Diff.load(it))],
  ]
}

export const receive = (before: Model, msg: RuntimeMsg): Update<Model> => {
  const [model] = finishAction(before, msg)
  if (msg.type === 'Connected')
    return [model, [loadRace(model), ...model.diffs.flatMap(loadEntrant)]]
  if (msg.type === 'Ticked') return onTick(model)
  if (msg.type === 'Streamed') {
    const { event } = msg
    const isEntrant = model.diffs.some(({ taskId }) => taskId === event.taskId)
    if (!isEntrant || (event.kind !== 'task' && event.kind !== 'deleted')) return [model, []]
    const next = withTask(model, event.taskId, event.kind === 'task' ? event.data : null)
    return [{ ...next, outdated: new Set(model.outdated).add(event.taskId) }, []]
  }
  const race = successOf(msg, 'getRace') ?? successOf(msg, 'keepEntrant')
  if (race) return withRace(race.kept ? { ...model, keeping: null } : model, race)
  if (successOf(msg, 'deleteRace')) return [model, [{ type: 'Navigate', path: '/races' }]]
  if (isReply(msg, 'getRace') && !valueOf(model.race))
    return [{ ...model, race: fromResult(msg.result) }, []]
  if (isReply(msg, 'diff') || isReply(msg, 'why'))
    return updateDiffs(model, (diff) => Diff.receive(diff, msg))
  if (!isReply(msg, 'getTask')) return [model, []]
  const isKnown = msg.result._tag === 'Right' || msg.result.left.status === 404
  return [isKnown ? withTask(model, msg.request.params.id, successOf(msg, 'getTask')) : model, []]
}
