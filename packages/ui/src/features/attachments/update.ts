import type { Task } from '@baton/shared'
import { startAction } from '../../core/action.js'
import { call, type RuntimeMsg, type Update } from '../../core/update.js'
import type { TaskModel } from '../tasks/live-task.js'
import { nameUploads } from './uploads.js'

export interface Model extends TaskModel {
  readonly uploading: boolean
}

export type Msg =
  | { readonly type: 'AddedFiles'; readonly files: readonly File[] }
  | { readonly type: 'RemovedFile' | 'ClickedFile'; readonly filename: string }

export const init = { uploading: false }

export const update = (model: Model, msg: Msg, { id, attachments }: Task): Update<Model> => {
  switch (msg.type) {
    case 'AddedFiles': {
      const uploads = nameUploads(msg.files, attachments)
      return [{ ...model, uploading: true }, [{ type: 'Upload', taskId: id, uploads }]]
    }
    case 'RemovedFile':
      return startAction(
        model,
        call('deleteAttachment', { params: { id, filename: msg.filename } }),
      )
    case 'ClickedFile':
      return [model, [{ type: 'Download', taskId: id, filename: msg.filename }]]
  }
}

export const receive = (model: Model, msg: RuntimeMsg): Update<Model> => [
  msg.type === 'Uploaded' ? { ...model, uploading: false } : model,
  [],
]
