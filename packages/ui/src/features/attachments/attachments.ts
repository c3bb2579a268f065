import type { Attachment, Task } from '@baton/shared'
import { html } from 'lit'
import type { TakeFiles } from '../../controls/fields.js'
import { button, fileSize } from '../../controls/index.js'
import type { Content } from '../../core/feature.js'
import { call, startAction } from '../../core/index.js'
import type { Handlers, MsgOf, Receiver, TaskProps, Upload, View } from '../../core/index.js'
import type { TaskModel } from '../tasks/live-task.js'

export const init = { uploadsUnderWay: 0 }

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
  RemovedFile: (model, { filename }: { filename: string }) =>
    startAction(model, call('deleteAttachment', { params: { id: model.id, filename } })),
  ClickedFile: (model, { filename }: { filename: string }) => [
    model,
    [{ type: 'Download', taskId: model.id, filename }],
  ],
} satisfies Handlers<Model, Task>

export const receive: Receiver<Model> = ({ id, uploadsUnderWay }, msg) => [
  msg.type === 'Uploaded' && msg.taskId === id
    ? { uploadsUnderWay: Math.max(0, uploadsUnderWay - 1) }
    : {},
  [],
]

/** Takes the files of a paste. Pasted text is left to the field, and files are taken once. */
export const handlePaste =
  (take: TakeFiles) =>
  (event: ClipboardEvent): void => {
    const data = event.clipboardData
    // Spreadsheets put a picture of the cells beside their text, and the text is what is meant.
    const isText = data?.types.includes('text/plain') && data.types.includes('text/html')
    if (!data?.files.length || isText || event.defaultPrevented) return
    event.preventDefault()
    take([...data.files])
  }

export const fileChip = (name: Content, filename: string, size: number, remove: () => void): View =>
  html`<span class="chip"
    >${name}
    <span class="muted">${fileSize(size)}</span>
    ${button('', remove, { look: 'quiet', icon: 'close', name: `Remove ${filename}` })}</span
  >`

type Props = TaskProps<Model, MsgOf<typeof handlers>>

export const attachmentChip = ({ send }: Props, { filename, size }: Attachment): View => {
  const name = button(filename, () => send({ type: 'ClickedFile', filename }), { look: 'link' })
  return fileChip(name, filename, size, () => send({ type: 'RemovedFile', filename }))
}
