import type { RepoInfo, Task } from '@baton/shared'
import { call, isReply, startAction, successOf } from '../../core/index.js'
import type { Cmd, Handlers, HasAction, MsgOf, Receiver } from '../../core/index.js'

export interface Model extends HasAction {
  readonly repo: RepoInfo | null
}

export const init = { repo: null }

export const inspectRepo = (path: string): Cmd => call('inspectRepo', { query: { path } })

export const handlers = {
  ClickedTrust: (model, _, { repo }) =>
    startAction(model, call('trustRepo', { body: { path: repo, trusted: true } })),
} satisfies Handlers<Model, Task>

export type Msg = MsgOf<typeof handlers>

export const receive: Receiver<Model> = (model, msg) =>
  isReply(msg, 'inspectRepo') ? [{ repo: successOf(msg.result) }, []] : [model, []]
