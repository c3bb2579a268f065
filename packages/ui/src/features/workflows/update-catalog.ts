import { call, fromResult, isReply, loading, updateWith } from '../../core/index.js'
import type { Cmd, Handlers, MsgOf, Remote, RuntimeMsg, Update } from '../../core/index.js'
import type { ReplyTo } from '../../core/update.js'

export interface Model {
  /** Blank for the repository that the server runs in. */
  readonly repo: string
  readonly catalog: Remote<ReplyTo<'listWorkflows'>>
}

export const init: Model = { repo: '', catalog: loading }

export const loadWorkflows = (repo: string): Cmd =>
  call('listWorkflows', { query: repo ? { repo } : {} })

const handlers = {
  ChoseRepo: (_, { repo }: { repo: string }) => [{ repo, catalog: loading }, [loadWorkflows(repo)]],
} satisfies Handlers<Model>

export type Msg = MsgOf<typeof handlers>

export const update = updateWith<Model>(handlers)

export const receive = (model: Model, msg: RuntimeMsg): Update<Model> => {
  if (isReply(msg, 'listWorkflows') && (msg.request.query?.repo ?? '') === model.repo)
    return [{ ...model, catalog: fromResult(msg.result) }, []]
  return [model, msg.type === 'Connected' ? [loadWorkflows(model.repo)] : []]
}
