import { html } from 'lit'
import { button, filePicker, fileSize } from '../../controls/index.js'
import type { RouteName, TaskProps, View } from '../../core/index.js'
import type { Model, Msg } from './update.js'

/** The routes whose failures show in the page's header. */
export const attachmentRoutes: readonly RouteName[] = ['deleteAttachment']

/** Takes the files of a paste. Pasted text is left to the field. */
export const handlePaste =
  (take: (files: readonly File[]) => void) =>
  (event: ClipboardEvent): void => {
    const data = event.clipboardData
    // Spreadsheets put a picture of the cells beside their text, and the text is what is meant.
    const isText = data?.types.includes('text/plain') && data.types.includes('text/html')
    if (!data?.files.length || isText) return
    event.preventDefault()
    take([...data.files])
  }

export const fileChip = (
  name: View | string,
  filename: string,
  size: number,
  remove: () => void,
): View =>
  html`<span class="chip"
    >${name}
    <span class="muted">${fileSize(size)}</span>
    ${button('', remove, { look: 'quiet', icon: 'close', name: `Remove ${filename}` })}</span
  >`

export const attachmentsView = ({ model, task, send }: TaskProps<Model, Msg>): View => {
  const chips = task.attachments.map(({ filename, size }) => {
    const name = button(filename, () => send({ type: 'ClickedFile', filename }), { look: 'link' })
    return fileChip(name, filename, size, () => send({ type: 'RemovedFile', filename }))
  })
  const add = (files: readonly File[]): void => send({ type: 'AddedFiles', files })
  return html`<div class="row">${filePicker(add, 'Attach files', model.uploading)} ${chips}</div>`
}
