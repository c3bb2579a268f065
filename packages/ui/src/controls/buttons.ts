import { html, nothing } from 'lit'
import type { Content, Context, View } from '../core/index.js'
import { icon, type IconName } from './icons.js'

interface ButtonOptions {
  /** Its CSS classes, such as `quiet`. */
  readonly look?: string
  readonly icon?: IconName
  /** What a screen reader says, where the label alone is not enough. */
  readonly name?: string
  readonly id?: string
  readonly disabled?: boolean
  readonly expanded?: boolean
  readonly pressed?: boolean
}

export const button = (label: Content, onClick: () => void, options: ButtonOptions = {}): View =>
  html`<button
    type="button"
    id=${options.id ?? nothing}
    class=${options.look ?? nothing}
    aria-label=${options.name ?? nothing}
    aria-expanded=${options.expanded ?? nothing}
    aria-pressed=${options.pressed ?? nothing}
    ?disabled=${options.disabled}
    @click=${onClick}
  >
    ${options.icon ? icon(options.icon) : nothing} ${label}
  </button>`

/** A small button that folds and unfolds what follows it. */
export const foldButton = (label: string, expanded: boolean, toggle: () => void): View =>
  button(label, toggle, { look: 'quiet disclosure', icon: 'chevron', expanded })

/** A whole row of a list that folds and unfolds its details. */
export const foldRow = (row: View, expanded: boolean, toggle: () => void, id?: string): View =>
  button(row, toggle, { look: 'event disclosure', icon: 'chevron', expanded, id })

export const copyButton = (context: Context, what: string, key: string, text: string): View => {
  const copy = (): void => context.copy(key, text)
  return context.copiedKey === key
    ? button('Copied', copy, { look: 'quiet', icon: 'check', name: 'Copied' })
    : button('Copy', copy, { look: 'quiet', icon: 'copy', name: `Copy ${what}` })
}

export const navLink = (label: string, path: string, isCurrent: boolean): View =>
  html`<a href=${path} aria-current=${isCurrent ? 'page' : 'false'}>${label}</a>`
