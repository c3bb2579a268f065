// The side list: the tasks that need the user, those that are working, and the latest of the rest.
import type { KnownStreamEvent, TaskSummary } from '@baton/shared'
import { isReplayRun, laneOf, limits, type Lane } from '@baton/shared/internal'
import { call, type Cmd, type Handlers, type Reply } from '../core/index.js'

const RECENT_TASKS = 40
const ROWS_SHOWN = 100

export interface Model {
  readonly tasks: ReadonlyMap<string, TaskSummary>
  /** After a connection: how many lists are still to come, and the tasks that none has named yet. */
  readonly listsDue: number
  readonly unlisted: ReadonlySet<string>
  /** The rows as they stood when the pointer or the keyboard came. They do not move until it leaves. */
  readonly heldOrder: readonly string[] | null
  /** On a narrow screen, the list shows only on request. */
  readonly isListOpen: boolean
}

export const loadLists: readonly Cmd[] = [
  call('listTasks', { query: { lane: 'attention', limit: limits.pageItems } }),
  call('listTasks', { query: { lane: 'working', limit: limits.pageItems } }),
  call('listTasks', { query: { limit: RECENT_TASKS } }),
]

export const init: Model = {
  tasks: new Map(),
  listsDue: loadLists.length,
  unlisted: new Set(),
  heldOrder: null,
  isListOpen: false,
}

export const onConnected = ({ tasks }: Model): Partial<Model> => ({
  listsDue: loadLists.length,
  unlisted: new Set(tasks.keys()),
})

type Known = Pick<Model, 'tasks' | 'unlisted'>

const withTasks = (model: Model, more: readonly TaskSummary[]): Known => {
  const [tasks, unlisted] = [new Map(model.tasks), new Set(model.unlisted)]
  for (const task of more) {
    if (task.seq >= (tasks.get(task.id)?.seq ?? 0)) tasks.set(task.id, task)
    unlisted.delete(task.id)
  }
  return { tasks, unlisted }
}

const without = ({ tasks }: Known, ids: ReadonlySet<string>): Model['tasks'] =>
  new Map([...tasks].filter(([id]) => !ids.has(id)))

/** A task that no list names was deleted while the stream was closed, or is no longer recent. */
export const onList = (model: Model, { result }: Reply<'listTasks'>): Partial<Model> => {
  if (result._tag === 'Left') return {}
  const known = withTasks(model, result.right.items)
  const listsDue = Math.max(0, model.listsDue - 1)
  return { ...known, listsDue, tasks: listsDue > 0 ? known.tasks : without(known, known.unlisted) }
}

export const onEvent = (model: Model, event: KnownStreamEvent): Partial<Model> => {
  if (event.kind === 'task') return isReplayRun(event.data) ? {} : withTasks(model, [event.data])
  return event.kind === 'deleted' ? { tasks: without(model, new Set([event.taskId])) } : {}
}

const laneOrder: readonly Lane[] = ['attention', 'working', 'ready', 'finished']

const urgency = ({ status }: TaskSummary): number => laneOrder.indexOf(laneOf(status))

export const needingUser = ({ tasks }: Model): readonly TaskSummary[] =>
  [...tasks.values()].filter((task) => urgency(task) === 0)

/** From top to bottom. A repository comes first if one of its tasks needs the user. */
export const listedTasks = (model: Model): readonly TaskSummary[] => {
  if (model.heldOrder) return model.heldOrder.flatMap((id) => model.tasks.get(id) ?? [])
  const urgent = new Set(needingUser(model).map(({ repo }) => repo))
  const place = ({ repo }: TaskSummary): string => `${Number(!urgent.has(repo))}${repo}`
  return [...model.tasks.values()]
    .sort((a, b) => urgency(a) - urgency(b) || b.createdAt.localeCompare(a.createdAt))
    .slice(0, ROWS_SHOWN)
    .sort((a, b) => place(a).localeCompare(place(b)))
}

/** The first task after the open one that is `wanted`, going round the list. */
export const nextTask = (
  rows: readonly TaskSummary[],
  openId: string | undefined,
  wanted: (task: TaskSummary) => boolean = () => true,
): TaskSummary | undefined => {
  const after = rows.findIndex(({ id }) => id === openId) + 1
  return [...rows.slice(after), ...rows.slice(0, after)].find(wanted)
}

export const handlers = {
  EnteredList: (model) => [
    { heldOrder: model.tasks.size > 0 ? listedTasks(model).map(({ id }) => id) : null },
    [],
  ],
  LeftList: () => [{ heldOrder: null }, []],
  ToggledList: ({ isListOpen }) => [{ isListOpen: !isListOpen }, []],
} satisfies Handlers<Model>
