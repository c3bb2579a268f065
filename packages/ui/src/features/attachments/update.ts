import type { Task } from '@baton/shared'
import { call, startAction } from '../../core/index.js'
import type { Handlers, MsgOf, Receiver, Upload } from '../../core/index.js'
import type { TaskModel } from '../tasks/live-task.js'

export const init = { uploading: false }

export type Model = TaskModel & Readonly<typeof init>

const unusedName = (name: string, taken: readonly string[], copy = 1): string => {
  const candidate = copy === 1 ? name : name.replace(/(\.[^.]*)?$/, `-${copy}$1`)
  const isTaken = taken.some((other) => other.toLowerCase() === candidate.toLowerCase())
  return isTaken ? unusedName(name, taken, copy + 1) : candidate
}

/** Every pasted image is called image.png, so a name that is taken gets a number: image-2.png. */
export const nameUploads = (
  files: readonly File[],
  existing: readonly { filename: string }[],
): readonly Upload[] =>
  files.reduce<readonly Upload[]>((uploads, file) => {
    const taken = [...existing, ...uploads].map(({ filename }) => filename)
    return [...uploads, { filename: unusedName(file.name || 'file', taken), file }]
  }, [])

export const handlers = {
  AddedFiles: (_, { files }: { files: readonly File[] }, { id, attachments }) => {
    const uploads = nameUploads(files, attachments)
    return [{ uploading: true }, [{ type: 'Upload', taskId: id, uploads }]]
  },
  RemovedFile: (model, { filename }: { filename: string }) =>
    startAction(model, call('deleteAttachment', { params: { id: model.id, filename } })),
  ClickedFile: (model, { filename }: { filename: string }) => [
    model,
    [{ type: 'Download', taskId: model.id, filename }],
  ],
} satisfies Handlers<Model, Task>

export type Msg = MsgOf<typeof handlers>

export const receive: Receiver<Model> = (_, msg) => [msg.type === 'Uploaded' ? init : {}, []]
