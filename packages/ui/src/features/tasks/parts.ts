// A task's page is a table of parts, each the update module of a feature.
import type { Task } from '@baton/shared'
import { embed, type PartMsg, type Receiver, type Update } from '../../core/update.js'
import type { TaskModel } from './live-task.js'

interface Part<Model, Msg> {
  readonly update: (model: Model, msg: Msg, task: Task) => Update<Partial<Model>>
  readonly receive?: Receiver<Model>
}

type AnyParts = Record<string, { readonly update: (...args: never[]) => unknown }>

/** The intersection of the parts' models. */
export type ModelOf<Parts extends AnyParts> = Parts[keyof Parts]['update'] extends (
  model: infer Model,
  ...rest: never[]
) => unknown
  ? Model
  : never

/** Maps the name of each part to the messages that its `update` takes. */
export type MessagesOf<Parts extends AnyParts> = {
  [Name in keyof Parts]: Parameters<Parts[Name]['update']>[1]
}

/** Gives a message to the part that it is for. Only a loaded task's views can send one. */
export const updatePart = <Model extends TaskModel, Messages>(
  parts: { readonly [Name in keyof Messages]: Part<Model, Messages[Name]> },
  model: Model,
  { to, msg }: PartMsg<Messages>,
): Update<Model> =>
  model.task.type === 'loaded'
    ? embed(model, parts[to].update(model, msg, model.task.value))
    : [model, []]

export const receiversOf = <Model>(parts: Record<string, Part<Model, never>>): Receiver<Model>[] =>
  Object.values(parts).flatMap(({ receive }) => receive ?? [])
