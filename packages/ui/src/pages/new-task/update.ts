import { taskPath } from '../../core/paths.js'
import { call, embed, isReply } from '../../core/update.js'
import type { RuntimeMsg, Update, Upload } from '../../core/update.js'
import { nameUploads } from '../../features/attachments/uploads.js'
import * as Picker from '../../features/repositories/update-picker.js'

export interface Model extends Picker.Model {
  readonly description: string
  readonly uploads: readonly Upload[]
  /** True from the submit until the task's files have been uploaded. */
  readonly saving: boolean
  readonly failure: string | null
}

export type Msg =
  | { readonly type: 'Picker'; readonly msg: Picker.Msg }
  | { readonly type: 'TypedDescription'; readonly text: string }
  | { readonly type: 'AddedFiles'; readonly files: readonly File[] }
  | { readonly type: 'RemovedFile'; readonly filename: string }
  | { readonly type: 'Submitted' }

export const init: Model = {
  ...Picker.init,
  description: '',
  uploads: [],
  saving: false,
  failure: null,
}

export const keepDrafts = (model: Model): Model =>
  model.saving ? init : { ...model, picker: null }

export const update = (model: Model, msg: Msg): Update<Model> => {
  const { description, repo, baseBranch, uploads } = model
  switch (msg.type) {
    case 'Picker': {
      const changesRepo = msg.msg.type === 'TypedRepo' || msg.msg.type === 'ChoseRepo'
      const next = changesRepo ? { ...model, failure: null } : model
      return embed(next, Picker.update(next, msg.msg))
    }
    case 'TypedDescription':
      return [{ ...model, description: msg.text }, []]
    case 'AddedFiles':
      return [{ ...model, uploads: [...uploads, ...nameUploads(msg.files, uploads)] }, []]
    case 'RemovedFile':
      return [{ ...model, uploads: uploads.filter((it) => it.filename !== msg.filename) }, []]
    case 'Submitted': {
      if (model.saving) return [model, []]
      const body = { description, repo: repo?.trim() || null, baseBranch: baseBranch || null }
      return [{ ...model, saving: true, failure: null }, [call('createTask', { body })]]
    }
  }
}

export const receive = (model: Model, msg: RuntimeMsg): Update<Model> => {
  if (msg.type === 'Connected' && model.repo === null)
    return [model, [{ type: 'Focus', id: 'description' }]]
  if (msg.type === 'Uploaded' && model.saving)
    return [model, [{ type: 'Navigate', path: taskPath(msg.taskId) }]]
  if (!isReply(msg, 'createTask')) return embed(model, Picker.receive(model, msg))
  return msg.result._tag === 'Left'
    ? [{ ...model, saving: false, failure: msg.result.left.detail }, []]
    : [model, [{ type: 'Upload', taskId: msg.result.right.id, uploads: model.uploads }]]
}
