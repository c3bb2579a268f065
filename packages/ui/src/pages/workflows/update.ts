import type { ReplyOf, Routes } from '@baton/shared'
import { call, type Cmd, type News, type Update } from '../../app/commands.js'
import { fromResult, loading, type Remote } from '../../app/remote.js'

export interface Model {
  /** Blank for the server's own. */
  readonly repo: string
  readonly catalog: Remote<ReplyOf<Routes['listWorkflows']>>
}

export type Msg =
  | News
  | { readonly type: 'ChoseRepo'; readonly repo: string }
  | { readonly type: 'ClickedCopy'; readonly key: string; readonly text: string }

export const init: Model = { repo: '', catalog: loading }

const load = (repo: string): Cmd => call('listWorkflows', { query: repo ? { repo } : {} })

export const update = (model: Model, msg: Msg): Update<Model> => {
  if (msg.type === 'Connected') return [model, [load(model.repo)]]
  if (msg.type === 'ClickedCopy') return [model, [{ ...msg, type: 'Copy' }]]
  if (msg.type === 'ChoseRepo') return [{ repo: msg.repo, catalog: loading }, [load(msg.repo)]]
  return msg.type === 'Replied' &&
    msg.route === 'listWorkflows' &&
    (msg.request.query?.repo ?? '') === model.repo
    ? [{ ...model, catalog: fromResult(msg.result) }, []]
    : [model, []]
}
