import { html } from 'lit'
import { filePicker } from '../../controls/fields.js'
import { fileSize } from '../../controls/format.js'
import { icon } from '../../controls/icons.js'
import type { RouteName } from '../../core/update.js'
import type { TaskProps, View } from '../../core/view.js'
import type { Model, Msg } from './update.js'

/** The routes whose failures show in the page's header. */
export const attachmentRoutes: readonly RouteName[] = ['deleteAttachment']

/** Takes the files of a paste. Pasted text is left to the field. */
export const handlePaste =
  (take: (files: readonly File[]) => void) =>
  (event: ClipboardEvent): void => {
    const data = event.clipboardData
    // Spreadsheets put a picture of the cells beside their text, and the text is what is meant.
    if (
      !data?.files.length ||
      (data.types.includes('text/plain') && data.types.includes('text/html'))
    )
      return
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
    >${name} <span class="muted">${fileSize(size)}</span>
    <button type="button" class="quiet" aria-label="Remove ${filename}" @click=${remove}>
      ${icon('close')}
    </button></span
  >`

export const attachmentsView = ({ model, task, send }: TaskProps<Model, Msg>): View => {
  const chips = task.attachments.map(({ filename, size }) => {
    const name = html`<button class="link" @click=${() => send({ type: 'ClickedFile', filename })}>
      ${filename}
    </button>`
    return fileChip(name, filename, size, () => send({ type: 'RemovedFile', filename }))
  })
  const add = (files: readonly File[]): void => send({ type: 'AddedFiles', files })
  return html`<div class="row">${filePicker(add, 'Attach files', model.uploading)} ${chips}</div>`
}
