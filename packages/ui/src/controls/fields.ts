import { html, nothing } from 'lit'
import { live } from 'lit/directives/live.js'
import { repeat } from 'lit/directives/repeat.js'
import type { Content, View } from '../core/index.js'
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

/** A list always has the value that would be sent, even if that is no longer among the choices. */
export const select = (field: Field, given: readonly Choice[]): View => {
  const isMissing = !given.some(({ value }) => value === field.value)
  const text = given.length > 0 ? `${field.value.trim()} (not available)` : field.value
  const choices = isMissing ? [{ value: field.value, text }, ...given] : given
  return html`<label
    ><span>${field.label}</span
    ><select @change=${handleInput(field.onInput)}>
      ${repeat(
        choices,
        ({ value }) => value,
        ({ value, text }) =>
          html`<option value=${value} .selected=${live(value === field.value)}>${text}</option>`,
      )}
    </select></label
  >`
}

/** Safari ends a composition before its Enter arrives, and marks that key with this code. */
const COMPOSITION_KEY = 229

export const isComposing = (event: KeyboardEvent): boolean =>
  event.isComposing || event.keyCode === COMPOSITION_KEY

/** For `ref`. Lit calls it before the element is in the page, and once for each element. */
export const takeFocus = (box?: Element): void => {
  if (box instanceof HTMLElement) queueMicrotask(() => box.focus())
}

export const checkbox = (label: string, checked: boolean, toggle: () => void): View =>
  html`<label class="check"
    ><input type="checkbox" .checked=${live(checked)} @change=${toggle} />${label}</label
  >`

export type TakeFiles = (files: readonly File[]) => void

export const filePicker = (take: TakeFiles, label: Content): View => {
  const chosen = ({ target }: Event): void => {
    if (!(target instanceof HTMLInputElement)) return
    take([...(target.files ?? [])])
    target.value = ''
  }
  return html`<label class="button quiet"
    >${icon('clip')} ${label} <input class="visually-hidden" type="file" multiple @change=${chosen}
  /></label>`
}
