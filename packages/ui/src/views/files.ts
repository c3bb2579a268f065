import { html, type TemplateResult } from 'lit'
import { fileSize } from './format.js'
import { icon } from './icons.js'

type Take = (files: readonly File[]) => void

/** Takes the files of a paste. Pasted text is left to the field. */
export const pasted =
  (take: Take) =>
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

export const filePicker = (take: Take, busy = false, label = 'Attach files'): TemplateResult => {
  const chosen = ({ target }: Event): void => {
    if (!(target instanceof HTMLInputElement)) return
    take([...(target.files ?? [])])
    target.value = ''
  }
  return html`<label class="button quiet"
    >${icon(busy ? 'spinner' : 'clip')} ${label}
    <input class="visually-hidden" type="file" multiple @change=${chosen}
  /></label>`
}

export const fileChip = (
  name: TemplateResult | string,
  filename: string,
  size: number,
  remove: () => void,
): TemplateResult =>
  html`<span class="chip"
    >${name} <span class="muted">${fileSize(size)}</span>
    <button type="button" class="quiet" aria-label="Remove ${filename}" @click=${remove}>
      ${icon('close')}
    </button></span
  >`
