import type { ReplyOf, Routes } from '@baton/shared'
import { fromResult, loading, type Remote } from '../../core/remote.js'
import { call, isReply, type Cmd, type RuntimeMsg, type Update } from '../../core/update.js'

export interface Model {
  /** Blank for the repository that the server runs in. */
  readonly repo: string
  readonly catalog: Remote<ReplyOf<Routes['listWorkflows']>>
}

export type Msg = { readonly type: 'ChoseRepo'; readonly repo: string }

export const init: Model = { repo: '', catalog: loading }

export const loadWorkflows = (repo: string): Cmd =>
  call('listWorkflows', { query: repo ? { repo } : {} })

export const update = (_model: Model, { repo }: Msg): Update<Model> => [
  { repo, catalog: loading },
  [loadWorkflows(repo)],
]

export const receive = (model: Model, msg: RuntimeMsg): Update<Model> => {
  if (isReply(msg, 'listWorkflows') && (msg.request.query?.repo ?? '') === model.repo)
    return [{ ...model, catalog: fromResult(msg.result) }, []]
  return [model, msg.type === 'Connected' ? [loadWorkflows(model.repo)] : []]
}
