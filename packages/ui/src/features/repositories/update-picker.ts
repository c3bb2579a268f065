// Choosing the repository and the base branch of a new task.
import type { Folder, RepoInfo } from '@baton/shared'
import { call, fromResult, isReply, loading, successOf, valueOf } from '../../core/index.js'
import type { Handlers, MsgOf, Remote, RuntimeMsg, Update } from '../../core/index.js'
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
  /** Why the task was not created. Choosing another repository clears it. */
  readonly failure: string | null
}

export const init: Model = {
  repo: null,
  repoInfo: null,
  baseBranch: '',
  picker: null,
  failure: null,
}

const choose = (model: Model, repo: string): Update<Model> =>
  repo.trim() === ''
    ? [{ ...model, repo, repoInfo: null }, []]
    : [{ ...model, repo, repoInfo: loading }, [inspectRepo(repo.trim())]]

const browse = (model: Model, path: string | undefined): Update<Model> => [
  { ...model, picker: model.picker ?? loading },
  [call('listFolders', { query: { path } })],
]

export const handlers = {
  TypedRepo: ({ picker }, { text }: { text: string }) => [{ ...init, picker, repo: text }, []],
  ChoseRepo: (_, { path }: { path: string }) => choose(init, path),
  ChoseBase: (_, { text }: { text: string }) => [{ baseBranch: text }, []],
  LeftRepoField: (model) => choose(model, model.repo ?? ''),
  ToggledPicker: (model) => {
    if (model.picker) return [{ picker: null }, []]
    const parent = valueOf(model.repoInfo ?? loading)?.path.concat('/..')
    return browse(model, parent ?? (model.repo?.trim() || undefined))
  },
  OpenedFolder: (model, { path }: { path: string }) => browse(model, path),
} satisfies Handlers<Model>

export type Msg = MsgOf<typeof handlers>

export const receive = (model: Model, msg: RuntimeMsg): Update<Model> => {
  if (isReply(msg, 'listFolders'))
    return [{ ...model, picker: model.picker && fromResult(msg.result) }, []]
  if (isReply(msg, 'inspectRepo') && msg.request.query.path === model.repo?.trim())
    return [{ ...model, repoInfo: fromResult(msg.result) }, []]
  const server = isReply(msg, 'server') && model.repo === null ? successOf(msg.result) : null
  return server ? choose(model, server.repo ?? server.recentRepos[0] ?? '') : [model, []]
}
