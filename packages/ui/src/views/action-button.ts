import { html, nothing, type TemplateResult } from 'lit'
import { isPending, type Action } from '../app/action.js'
import type { RouteName } from '../app/commands.js'
import { icon } from './icons.js'
import type { TaskSummary } from '@baton/shared'

interface ActionButton {
  readonly label: string
  readonly route: RouteName
  readonly look?: 'primary' | 'danger' | 'quiet'
  /** Without it, the button submits its form. */
  readonly onClick?: () => void
}

/** While it waits, it is marked disabled but keeps the keyboard's focus. */
export const actionButton = (
  model: { readonly action: Action },
  button: ActionButton,
): TemplateResult =>
  html`<button
    type=${button.onClick ? 'button' : 'submit'}
    class=${button.look ?? nothing}
    aria-disabled=${model.action?.type === 'pending'}
    @click=${button.onClick}
  >
    ${isPending(model, button.route) ? icon('spinner') : nothing} ${button.label}
  </button>`

export const withdrawButton = (
  model: { readonly action: Action },
  { queuedMessages }: TaskSummary,
  onClick: () => void,
): TemplateResult | typeof nothing =>
  queuedMessages.length === 0
    ? nothing
    : actionButton(model, { label: 'Take back', route: 'withdrawMessages', look: 'quiet', onClick })
