import type { AgentInfo } from '@baton/shared'
import { html, nothing, type TemplateResult } from 'lit'
import { live } from 'lit/directives/live.js'
import type { Remote } from '../app/remote.js'
import { icon } from './icons.js'

export type View = TemplateResult | typeof nothing

export const typed =
  (use: (text: string) => void) =>
  ({ target }: Event): void => {
    const isField =
      target instanceof HTMLInputElement ||
      target instanceof HTMLTextAreaElement ||
      target instanceof HTMLSelectElement
    if (isField) use(target.value)
  }

export const submitted =
  (act: () => void) =>
  (event: Event): void => {
    event.preventDefault()
    act()
  }

/** Ctrl+Enter or Cmd+Enter in a form's text area submits the form. */
const submitOnModEnter = (event: KeyboardEvent): void => {
  if (event.key !== 'Enter' || !(event.ctrlKey || event.metaKey) || event.isComposing) return
  event.preventDefault()
  if (event.target instanceof HTMLTextAreaElement) event.target.form?.requestSubmit()
}

export const failure = (detail: string | null): View =>
  detail === null ? nothing : html`<p class="failure" role="alert">${detail}</p>`

export const remoteView = <A>(remote: Remote<A>, show: (value: A) => View): View => {
  if (remote.type === 'loaded') return show(remote.value)
  return remote.type === 'failed' ? failure(remote.detail) : html`<p class="empty">Loading…</p>`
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

export const textArea = (field: Field): TemplateResult =>
  html`<label
    ><span class="plain">${field.label}</span
    ><textarea
      id=${field.id ?? nothing}
      rows=${field.rows ?? 3}
      placeholder=${field.placeholder ?? nothing}
      ?required=${field.required}
      .value=${live(field.value)}
      @input=${typed(field.onInput)}
      @keydown=${submitOnModEnter}
    ></textarea>
  </label>`

export const textInput = (field: Field): TemplateResult =>
  html`<label
    >${field.label}<input
      id=${field.id ?? nothing}
      inputmode=${field.type === 'number' ? 'decimal' : nothing}
      placeholder=${field.placeholder ?? nothing}
      autocomplete="off"
      ?required=${field.required}
      .value=${live(field.value)}
      @input=${typed(field.onInput)}
  /></label>`

export interface Choice {
  readonly value: string
  readonly text: string
}

export const select = (field: Field, choices: readonly Choice[]): TemplateResult =>
  html`<label
    >${field.label}<select @change=${typed(field.onInput)}>
      ${choices.map(({ value, text }) => html`<option value=${value} .selected=${live(value === field.value)}>${text}</option>`)}
    </select></label
  >`

export const agentChoices = (agents: readonly AgentInfo[]): readonly Choice[] =>
  agents.map(({ name, provider, available }) => ({
    value: name,
    text: `${name} (${provider}${available ? '' : ', not installed'})`,
  }))

export const checkbox = (label: string, checked: boolean, toggle: () => void): TemplateResult =>
  html`<label class="check"
    ><input type="checkbox" .checked=${live(checked)} @change=${toggle} />${label}</label
  >`

export const copyButton = (what: string, copied: boolean, copy: () => void): TemplateResult =>
  html`<button
    type="button"
    class="quiet"
    aria-label=${copied ? 'Copied' : `Copy ${what}`}
    @click=${copy}
  >
    ${icon(copied ? 'check' : 'copy')} ${copied ? 'Copied' : 'Copy'}
  </button>`
