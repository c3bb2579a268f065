import type { Task } from '@baton/shared'
import { html } from 'lit'
import type { TakeFiles } from '../../controls/fields.js'
import { button, filePicker, fileSize } from '../../controls/index.js'
import type { Content } from '../../core/feature.js'
import { call, startAction } from '../../core/index.js'
import type { Handlers, MsgOf, Receiver, TaskProps, Upload, View } from '../../core/index.js'
import type { TaskModel } from '../tasks/live-task.js'

export const init = { uploading: false }

export type Model = TaskModel & Readonly<typeof init>

type Named = Pick<Upload, 'filename'>

const unusedName = (name: string, taken: readonly Named[], copy = 1): string => {
  const candidate = copy === 1 ? name : name.replace(/(\.[^.]*)?$/, `-${copy}$1`)
  const isTaken = taken.some(({ filename }) => filename.toLowerCase() === candidate.toLowerCase())
  return isTaken ? unusedName(name, taken, copy + 1) : candidate
}

/** Every pasted image is called image.png, so a name that is taken gets a number: image-2.png. */
export const nameUploads = (files: readonly File[], existing: readonly Named[]): Upload[] => {
  const uploads: Upload[] = []
  for (const file of files)
    uploads.push({ filename: unusedName(file.name || 'file', [...existing, ...uploads]), file })
  return uploads
}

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

export const receive: Receiver<Model> = (_, msg) => [msg.type === 'Uploaded' ? init : {}, []]

/** Takes the files of a paste. Pasted text is left to the field. */
export const handlePaste =
  (take: TakeFiles) =>
  (event: ClipboardEvent): void => {
    const data = event.clipboardData
    // Spreadsheets put a picture of the cells beside their text, and the text is what is meant.
    const isText = data?.types.includes('text/plain') && data.types.includes('text/html')
    if (!data?.files.length || isText) return
    event.preventDefault()
    take([...data.files])
  }

export const fileChip = (name: Content, filename: string, size: number, remove: () => void): View =>
  html`<span class="chip"
    >${name}
    <span class="muted">${fileSize(size)}</span>
    ${button('', remove, { look: 'quiet', icon: 'close', name: `Remove ${filename}` })}</span
  >`

export const view = ({ model, task, send }: TaskProps<Model, MsgOf<typeof handlers>>): View => {
  const chips = task.attachments.map(({ filename, size }) => {
    const name = button(filename, () => send({ type: 'ClickedFile', filename }), { look: 'link' })
    return fileChip(name, filename, size, () => send({ type: 'RemovedFile', filename }))
  })
  const add = (files: readonly File[]): void => send({ type: 'AddedFiles', files })
  return html`<div class="row">${filePicker(add, 'Attach files', model.uploading)} ${chips}</div>`
}
