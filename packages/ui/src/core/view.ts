import type { ServerInfo, Task } from '@baton/shared'
import type { nothing, TemplateResult } from 'lit'
import type { Remote } from './remote.js'

export type View = TemplateResult | typeof nothing

export type Send<Msg> = (msg: Msg) => void

/** What the app gives to every page's view. */
export interface Context {
  readonly nowMs: number
  readonly server: Remote<ServerInfo>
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
