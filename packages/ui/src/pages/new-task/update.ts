import { call, type Reply, type Update } from '../../app/commands.js'
import { fromResult, loading, valueOf } from '../../app/remote.js'
import { taskPath } from '../../app/route.js'
import { nameUploads } from '../../app/uploads.js'
import type { Msg } from './messages.js'
import type { Model } from './model.js'

export const init: Model = {
  description: '',
  repo: null,
  repoInfo: null,
  baseBranch: '',
  picker: null,
  uploads: [],
  saving: false,
  failure: null,
}

const choose = (model: Model, repo: string): Update<Model> =>
  repo.trim() === ''
    ? [{ ...model, repo, repoInfo: null }, []]
    : [
        { ...model, repo, repoInfo: loading },
        [call('inspectRepo', { query: { path: repo.trim() } })],
      ]

const browse = (model: Model, path: string | undefined): Update<Model> => [
  { ...model, picker: model.picker ?? loading },
  [call('listFolders', { query: { path } })],
]

const onReply = (model: Model, reply: Reply): Update<Model> => {
  switch (reply.route) {
    case 'server': {
      const server = valueOf(fromResult(reply.result))
      return model.repo === null && server
        ? choose(model, server.repo ?? server.recentRepos[0] ?? '')
        : [model, []]
    }
    case 'inspectRepo':
      return reply.request.query.path === model.repo?.trim()
        ? [{ ...model, repoInfo: fromResult(reply.result) }, []]
        : [model, []]
    case 'listFolders':
      return [{ ...model, picker: model.picker && fromResult(reply.result) }, []]
    case 'createTask':
      return reply.result._tag === 'Left'
        ? [{ ...model, saving: false, failure: reply.result.left.detail }, []]
        : [model, [{ type: 'Upload', taskId: reply.result.right.id, uploads: model.uploads }]]
    default:
      return [model, []]
  }
}

export const update = (model: Model, msg: Msg): Update<Model> => {
  switch (msg.type) {
    case 'Connected':
      return [model, model.repo === null ? [{ type: 'Focus', id: 'description' }] : []]
    case 'TypedDescription':
      return [{ ...model, description: msg.text }, []]
    case 'TypedRepo':
      return [{ ...model, repo: msg.text, repoInfo: null, baseBranch: '', failure: null }, []]
    case 'ChoseRepo':
      return choose({ ...model, failure: null, picker: null, baseBranch: '' }, msg.path)
    case 'ChoseBase':
      return [{ ...model, baseBranch: msg.text }, []]
    case 'LeftRepoField':
      return choose(model, model.repo ?? '')
    case 'ToggledPicker':
      return model.picker
        ? [{ ...model, picker: null }, []]
        : browse(
            model,
            valueOf(model.repoInfo ?? loading)?.path.concat('/..') ??
              (model.repo?.trim() || undefined),
          )
    case 'OpenedFolder':
      return browse(model, msg.path)
    case 'AddedFiles': {
      const added = nameUploads(
        msg.files,
        model.uploads.map(({ filename }) => filename),
      )
      return [{ ...model, uploads: [...model.uploads, ...added] }, []]
    }
    case 'RemovedFile':
      return [{ ...model, uploads: model.uploads.filter((it) => it.filename !== msg.filename) }, []]
    case 'Submitted': {
      if (model.saving) return [model, []]
      const body = {
        description: model.description,
        repo: model.repo?.trim() || null,
        baseBranch: model.baseBranch || null,
      }
      return [{ ...model, saving: true, failure: null }, [call('createTask', { body })]]
    }
    case 'Replied':
      return onReply(model, msg)
    case 'Uploaded':
      return [model, model.saving ? [{ type: 'Navigate', path: taskPath(msg.taskId) }] : []]
    case 'Streamed':
    case 'Ticked':
    case 'Recalled':
      return [model, []]
  }
}
