// How a page is put together from features. The page's model extends theirs, so each feature sees
// its own fields and the shared ones, such as the pending action, and gives back those that change.
import type { ServerInfo, Task } from '@baton/shared'
import type { nothing, TemplateResult } from 'lit'
import type { Drafts } from './drafts.js'
import type { Remote } from './remote.js'
import type { RuntimeMsg, Update } from './update.js'

/** A message from a view. Its `type` names its handler. */
export interface Message {
  readonly type: string
}

/** A feature's messages. The second parameter of each handler declares that message's fields. */
export type Handlers<Model, Extra = void> = Readonly<
  Record<string, (model: Model, msg: never, extra: Extra) => Update<Partial<Model>>>
>

/** A handler that ignores its message, with `_`, declares no field. */
type FieldsOf<Handler> = Handler extends (model: never, msg: infer Fields, extra: never) => unknown
  ? [Fields] extends [never]
    ? unknown
    : Readonly<Fields>
  : never

/** The union of the messages that one or more tables of handlers take. */
export type MsgOf<Table> = Table extends unknown
  ? { [Type in keyof Table]: { readonly type: Type } & FieldsOf<Table[Type]> }[keyof Table]
  : never

/** Makes an `update` that gives each message to its handler in one of the tables. */
export const updateWith = <Model, Extra = void>(
  ...tables: readonly Handlers<Model, Extra>[]
): ((model: Model, msg: Message, extra: Extra) => Update<Model>) => {
  const entries = tables.flatMap((table) => Object.entries(table))
  const byType = new Map(entries)
  if (byType.size < entries.length) throw new Error('Two messages of a page have the same name.')
  return (model, msg, extra) => {
    // The cast is safe: a view can only send a `MsgOf` these same tables.
    const [changes, cmds] = byType.get(msg.type)?.(model, msg as never, extra) ?? [{}, []]
    return [{ ...model, ...changes }, cmds]
  }
}

export type Receiver<Model> = (model: Model, msg: RuntimeMsg) => Update<Partial<Model>>

/** Gives a runtime message to each feature in turn, and collects their commands. */
export const receiveAll = <Model>(
  model: Model,
  msg: RuntimeMsg,
  receivers: readonly Receiver<NoInfer<Model>>[],
): Update<Model> =>
  receivers.reduce<Update<Model>>(
    ([current, cmds], receive) => {
      const [changes, more] = receive(current, msg)
      return [{ ...current, ...changes }, [...cmds, ...more]]
    },
    [model, []],
  )

export type View = TemplateResult | typeof nothing

export type Content = View | string

export type Send<Msg> = (msg: Msg) => void

/** What the app gives to every page's view. */
export interface Context {
  readonly nowMs: number
  readonly server: Remote<ServerInfo>
  readonly token: string
  /** False until the first task has been made. */
  readonly hasTasks: boolean
  /** Copies a text to the clipboard. For a moment afterwards, `copiedKey` is that `key`. */
  readonly copy: (key: string, text: string) => void
  readonly copiedKey: string | null
}

export interface ViewProps<Model, Msg> {
  readonly model: Model
  readonly context: Context
  readonly send: Send<Msg>
}

/** The props of a view that is drawn only once its task has loaded. */
export interface TaskProps<Model, Msg> extends ViewProps<Model, Msg> {
  readonly task: Task
}

export interface PageModule<Model> {
  /** A task's page is given the task's id. */
  readonly init: Model | ((id: string) => Model)
  /** Handles a message from the page's view. */
  readonly update?: (model: Model, msg: Message) => Update<Model>
  /** Handles a message from the runtime. */
  readonly receive: (model: Model, msg: RuntimeMsg) => Update<Model>
  readonly view: (props: ViewProps<Model, Message>) => View
  readonly drafts?: Drafts<Model>
}
