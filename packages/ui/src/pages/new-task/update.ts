import { call, isReply, receiveAll, taskPath, updateWith } from '../../core/index.js'
import type { Handlers, MsgOf, RuntimeMsg, Update, Upload } from '../../core/index.js'
import { nameUploads } from '../../features/attachments/update.js'
import * as Picker from '../../features/repositories/update-picker.js'

export interface Model extends Picker.Model {
  readonly description: string
  readonly uploads: readonly Upload[]
  /** True from the submit until the task's files have been uploaded. */
  readonly saving: boolean
}

export const init: Model = { ...Picker.init, description: '', uploads: [], saving: false }

export const keepDrafts = (model: Model): Model =>
  model.saving ? init : { ...model, picker: null }

export const handlers = {
  TypedDescription: (_, { text }: { text: string }) => [{ description: text }, []],
  AddedFiles: ({ uploads }, { files }: { files: readonly File[] }) => [
    { uploads: [...uploads, ...nameUploads(files, uploads)] },
    [],
  ],
  RemovedFile: ({ uploads }, { filename }: { filename: string }) => [
    { uploads: uploads.filter((it) => it.filename !== filename) },
    [],
  ],
  Submitted: ({ saving, description, repo, baseBranch }) => {
    const body = { description, repo: repo?.trim() || null, baseBranch: baseBranch || null }
    return saving ? [{}, []] : [{ saving: true, failure: null }, [call('createTask', { body })]]
  },
} satisfies Handlers<Model>

export type Msg = MsgOf<typeof handlers> | Picker.Msg

export const update = updateWith<Model>(handlers, Picker.handlers)

export const receive = (model: Model, msg: RuntimeMsg): Update<Model> => {
  if (msg.type === 'Connected' && model.repo === null)
    return [model, [{ type: 'Focus', id: 'description' }]]
  if (msg.type === 'Uploaded' && model.saving)
    return [model, [{ type: 'Navigate', path: taskPath(msg.taskId) }]]
  if (!isReply(msg, 'createTask')) return receiveAll(model, msg, [Picker.receive])
  return msg.result._tag === 'Left'
    ? [{ ...model, saving: false, failure: msg.result.left.detail }, []]
    : [model, [{ type: 'Upload', taskId: msg.result.right.id, uploads: model.uploads }]]
}
