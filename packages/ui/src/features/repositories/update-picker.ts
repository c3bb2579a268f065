// Choosing the repository and the base branch of a new task.
import type { Folder, RepoInfo } from '@baton/shared'
import { fromResult, loading, successOf, valueOf, type Remote } from '../../core/remote.js'
import { call, isReply, type RuntimeMsg, type Update } from '../../core/update.js'
import { inspectRepo } from './update.js'

export interface Model {
  /** Null until the user has typed one or the server has suggested one. */
  readonly repo: string | null
  /** What the server says of `repo`. Null while that is blank or still being typed. */
  readonly repoInfo: Remote<RepoInfo> | null
  /** Blank for the branch that is checked out. */
  readonly baseBranch: string
  /** The folder that the picker shows, or null while it is closed. */
  readonly picker: Remote<Folder> | null
}

export type Msg =
  | { readonly type: 'TypedRepo' | 'ChoseBase'; readonly text: string }
  | { readonly type: 'ChoseRepo' | 'OpenedFolder'; readonly path: string }
  | { readonly type: 'ToggledPicker' | 'LeftRepoField' }

export const init: Model = { repo: null, repoInfo: null, baseBranch: '', picker: null }

const choose = (model: Model, repo: string): Update<Model> =>
  repo.trim() === ''
    ? [{ ...model, repo, repoInfo: null }, []]
    : [{ ...model, repo, repoInfo: loading }, [inspectRepo(repo.trim())]]

const browse = (model: Model, path: string | undefined): Update<Model> => [
  { ...model, picker: model.picker ?? loading },
  [call('listFolders', { query: { path } })],
]

export const update = (model: Model, msg: Msg): Update<Model> => {
  switch (msg.type) {
    case 'TypedRepo':
      return [{ ...model, repo: msg.text, repoInfo: null, baseBranch: '' }, []]
    case 'ChoseRepo':
      return choose({ ...model, picker: null, baseBranch: '' }, msg.path)
    case 'ChoseBase':
      return [{ ...model, baseBranch: msg.text }, []]
    case 'LeftRepoField':
      return choose(model, model.repo ?? '')
    case 'ToggledPicker': {
      if (model.picker) return [{ ...model, picker: null }, []]
      const parent = valueOf(model.repoInfo ?? loading)?.path.concat('/..')
      return browse(model, parent ?? (model.repo?.trim() || undefined))
    }
    case 'OpenedFolder':
      return browse(model, msg.path)
  }
}

export const receive = (model: Model, msg: RuntimeMsg): Update<Model> => {
  if (isReply(msg, 'listFolders'))
    return [{ ...model, picker: model.picker && fromResult(msg.result) }, []]
  if (isReply(msg, 'inspectRepo') && msg.request.query.path === model.repo?.trim())
    return [{ ...model, repoInfo: fromResult(msg.result) }, []]
  const server = isReply(msg, 'server') && model.repo === null ? successOf(msg.result) : null
  return server ? choose(model, server.repo ?? server.recentRepos[0] ?? '') : [model, []]
}
