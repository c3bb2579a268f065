// Choosing the repository and the base branch of a new task.
import type { Folder, RepoInfo } from '@baton/shared'
import type { Handlers, MsgOf, Receiver } from '../../core/feature.js'
import { call, fromResult, isReply, loading, successOf, valueOf } from '../../core/index.js'
import type { Remote, Update } from '../../core/index.js'
import { inspectRepo } from './repository.js'

export interface Model {
  /** Null until the user has typed one or the server has suggested one. */
  readonly repoPath: string | null
  /** What the server says of `repoPath`. Null while that is blank or still being typed. */
  readonly repoInfo: Remote<RepoInfo> | null
  /** Blank for the branch that is checked out. */
  readonly baseBranch: string
  /** The folder that the picker shows, or null while it is closed. */
  readonly picker: Remote<Folder> | null
  /** Why the task was not created. Choosing another repository clears it. */
  readonly failure: string | null
}

export const init: Model = {
  repoPath: null,
  repoInfo: null,
  baseBranch: '',
  picker: null,
  failure: null,
}

const choose = (model: Model, repo: string): Update<Model> =>
  repo.trim() === ''
    ? [{ ...model, repoPath: repo, repoInfo: null }, []]
    : [{ ...model, repoPath: repo, repoInfo: loading }, [inspectRepo(repo.trim())]]

const browse = (model: Model, path: string | undefined): Update<Model> => [
  { ...model, picker: model.picker ?? loading },
  [call('listFolders', { query: { path } })],
]

export const handlers = {
  TypedRepo: ({ picker }, { text }: { text: string }) => [{ ...init, picker, repoPath: text }, []],
  ChoseRepo: (_, { path }: { path: string }) => choose(init, path),
  ChoseBase: (_, { text }: { text: string }) => [{ baseBranch: text }, []],
  LeftRepoField: (model) => choose(model, model.repoPath ?? ''),
  ToggledPicker: (model) => {
    if (model.picker) return [{ picker: null }, []]
    const parent = valueOf(model.repoInfo ?? loading)?.path.concat('/..')
    return browse(model, parent ?? (model.repoPath?.trim() || undefined))
  },
  OpenedFolder: (model, { path }: { path: string }) => browse(model, path),
} satisfies Handlers<Model>

export type Msg = MsgOf<typeof handlers>

export const receive: Receiver<Model> = (model, msg) => {
  if (isReply(msg, 'listFolders')) return [{ picker: model.picker && fromResult(msg.result) }, []]
  if (isReply(msg, 'inspectRepo') && msg.request.query.path === model.repoPath?.trim())
    return [{ repoInfo: fromResult(msg.result) }, []]
  const server = successOf(msg, 'server')
  // A repository that was remembered is looked at again, since it may have changed or gone.
  return server
    ? choose(model, model.repoPath ?? server.repo ?? server.recentRepos[0] ?? '')
    : [{}, []]
}
