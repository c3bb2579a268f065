import { html, nothing } from 'lit'
import { live } from 'lit/directives/live.js'
import type { View } from '../core/index.js'
import { icon } from './icons.js'

export const handleInput =
  (use: (text: string) => void) =>
  ({ target }: Event): void => {
    if (target && 'value' in target && typeof target.value === 'string') use(target.value)
  }

export const handleSubmit =
  (submit: () => void) =>
  (event: Event): void => {
    event.preventDefault()
    submit()
  }

/** Ctrl+Enter or Cmd+Enter in a form's text area submits the form. */
const submitOnModEnter = (event: KeyboardEvent): void => {
  if (event.key !== 'Enter' || !(event.ctrlKey || event.metaKey) || event.isComposing) return
  event.preventDefault()
  if (event.target instanceof HTMLTextAreaElement) event.target.form?.requestSubmit()
}

export interface Field {
  readonly label: string
  readonly value: string
  readonly onInput: (text: string) => void
  readonly id?: string
  readonly placeholder?: string
  readonly required?: boolean
  readonly rows?: number
  readonly type?: 'text' | 'number'
}

export const textArea = (field: Field): View =>
  html`<label
    ><span class="plain">${field.label}</span
    ><textarea
      id=${field.id ?? nothing}
      rows=${field.rows ?? 3}
      placeholder=${field.placeholder ?? nothing}
      ?required=${field.required}
      .value=${live(field.value)}
      @input=${handleInput(field.onInput)}
      @keydown=${submitOnModEnter}
    ></textarea>
  </label>`

export const textInput = (field: Field): View =>
  html`<label
    >${field.label}<input
      id=${field.id ?? nothing}
      inputmode=${field.type === 'number' ? 'decimal' : nothing}
      placeholder=${field.placeholder ?? nothing}
      autocomplete="off"
      ?required=${field.required}
      .value=${live(field.value)}
      @input=${handleInput(field.onInput)}
  /></label>`

export interface Choice {
  readonly value: string
  readonly text: string
}

export const select = (field: Field, choices: readonly Choice[]): View =>
  html`<label
    >${field.label}<select @change=${handleInput(field.onInput)}>
      ${choices.map(({ value, text }) => html`<option value=${value} .selected=${live(value === field.value)}>${text}</option>`)}
    </select></label
  >`

export const checkbox = (label: string, checked: boolean, toggle: () => void): View =>
  html`<label class="check"
    ><input type="checkbox" .checked=${live(checked)} @change=${toggle} />${label}</label
  >`

export type TakeFiles = (files: readonly File[]) => void

export const filePicker = (take: TakeFiles, label: string, busy = false): View => {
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
