// Splitting a task: the planner's proposal, and the user's edits of it.
import type { Task } from '@baton/shared'
import { list, nullable, struct, type Part } from '@baton/shared/internal'
import * as t from 'io-ts'
import { call, failAction, hasSucceeded, startAction } from '../../core/index.js'
import type { Handlers, Receiver, Update } from '../../core/index.js'
import { accessToSend, type Choice as Access } from '../permissions/access.js'
import type { TaskModel } from '../tasks/live-task.js'

export interface Model extends TaskModel, Access {
  /** Null until the user edits. The planner's proposal shows until then. */
  readonly partsDraft: readonly Part[] | null
  readonly landsParts: boolean
}

export const init = { partsDraft: null, landsParts: true }

export const keptFields = {
  partsDraft: nullable(list(struct({ description: t.string, after: list(t.number) }))),
  landsParts: t.boolean,
}

const BLANK: Part = { description: '', after: [] }

export const shownParts = ({ partsDraft }: Model, { proposedParts }: Task): readonly Part[] =>
  partsDraft ?? proposedParts

type At = { readonly at: number }

const edit = (
  model: Model,
  task: Task,
  at: number,
  change: (part: Part) => Partial<Part>,
): Update<Partial<Model>> => [
  {
    partsDraft: shownParts(model, task).map((it, index) =>
      index === at ? { ...it, ...change(it) } : it,
    ),
  },
  [],
]

export const handlers = {
  ClickedProposeSplit: (model, _, task) =>
    startAction(
      { ...model, partsDraft: null },
      call('splitTask', { params: { id: task.id }, body: accessToSend(model, task) }),
    ),
  AddedPart: (model, _, task) => [{ partsDraft: [...shownParts(model, task), BLANK] }, []],
  TypedPart: (model, { at, text }: At & { text: string }, task) =>
    edit(model, task, at, () => ({ description: text })),
  ToggledPartAfter: (model, { at, other }: At & { other: number }, task) =>
    edit(model, task, at, ({ after }) => ({
      after: after.includes(other) ? after.filter((it) => it !== other) : [...after, other],
    })),
  // The parts behind it move up, and so do the indexes that name them.
  RemovedPart: (model, { at }: At, task) => {
    const renumber = (after: readonly number[]): readonly number[] =>
      after.filter((it) => it !== at).map((it) => (it > at ? it - 1 : it))
    const rest = shownParts(model, task).toSpliced(at, 1)
    return [{ partsDraft: rest.map((it) => ({ ...it, after: renumber(it.after) })) }, []]
  },
  ToggledLandParts: ({ landsParts }) => [{ landsParts: !landsParts }, []],
  SubmittedSplit: (model, { start }: { start: boolean }, task) => {
    const tasks = shownParts(model, task)
    const blank = tasks.findIndex(({ description }) => description.trim() === '')
    if (blank >= 0)
      return failAction(model, 'splitTask', `Describe task ${blank + 1}, or remove it.`)
    const starting = start && {
      start,
      land: model.landsParts,
      sandbox: task.sandbox,
      unattended: task.unattended,
      ...accessToSend(model, task),
    }
    return startAction(
      model,
      call('splitTask', { params: { id: task.id }, body: { tasks, ...starting } }),
    )
  },
  ClickedStartParts: (model, _, task) => {
    const body = {
      land: model.landsParts,
      unattended: task.unattended,
      ...accessToSend(model, task),
    }
    return startAction(model, call('startTask', { params: { id: task.id }, body }))
  },
} satisfies Handlers<Model, Task>

export const receive: Receiver<Model> = (model, msg) => [
  hasSucceeded(model, msg, 'splitTask') ? { partsDraft: null } : {},
  [],
]
