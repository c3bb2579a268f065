import type { RepoInfo, Task } from '@baton/shared'
import { startAction, type HasAction } from '../../core/action.js'
import { successOf } from '../../core/remote.js'
import { call, isReply, type Cmd, type RuntimeMsg, type Update } from '../../core/update.js'

export interface Model extends HasAction {
  readonly repo: RepoInfo | null
}

export type Msg = { readonly type: 'ClickedTrust' }

export const init = { repo: null }

export const inspectRepo = (path: string): Cmd => call('inspectRepo', { query: { path } })

export const update = (model: Model, msg: Msg, task: Task): Update<Model> => {
  switch (msg.type) {
    case 'ClickedTrust':
      return startAction(model, call('trustRepo', { body: { path: task.repo, trusted: true } }))
  }
}

export const receive = (model: Model, msg: RuntimeMsg): Update<Model> => [
  isReply(msg, 'inspectRepo') ? { ...model, repo: successOf(msg.result) } : model,
  [],
]
