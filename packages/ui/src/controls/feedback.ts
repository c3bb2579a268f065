// How the page shows a request: pending, failed or loaded.
import { html, nothing } from 'lit'
import { isPending, type HasAction, type Remote, type RouteName, type View } from '../core/index.js'
import { handleSubmit } from './fields.js'
import { icon } from './icons.js'

export const failure = (detail: string | null): View =>
  detail === null ? nothing : html`<p class="failure" role="alert">${detail}</p>`

export const remoteView = <A>(remote: Remote<A>, show: (value: A) => View): View => {
  if (remote.type === 'loaded') return show(remote.value)
  return remote.type === 'failed' ? failure(remote.detail) : html`<p class="empty">Loading…</p>`
}

interface ActionButton {
  readonly label: string
  readonly route: RouteName
  readonly look?: 'primary' | 'danger' | 'quiet'
  /** Disables the button for a reason other than a pending action. */
  readonly blocked?: boolean
  /** Without it, the button submits its form. */
  readonly onClick?: () => void
}

/** While any action is pending the button is `aria-disabled`: `disabled` would drop the focus. */
export const actionButton = (model: HasAction, button: ActionButton): View =>
  html`<button
    type=${button.onClick ? 'button' : 'submit'}
    class=${button.look ?? nothing}
    aria-disabled=${button.blocked || model.action?.type === 'pending'}
    @click=${button.onClick}
  >
    ${isPending(model, button.route) ? icon('spinner') : nothing} ${button.label}
  </button>`

/** Why the last action failed, if it called one of `routes`. With none given, any route counts. */
export const actionFailure = ({ action }: HasAction, ...routes: readonly RouteName[]): View =>
  action?.type === 'failed' && (routes.length === 0 || routes.includes(action.route))
    ? failure(action.detail)
    : nothing

interface Card {
  readonly title: string
  readonly tone?: 'attention' | 'bad' | 'neutral'
  readonly onSubmit?: () => void
}

/** A form that asks the user for a decision, and shows why its last request failed. */
export const actionCard = (model: HasAction, card: Card, body: View): View =>
  html`<form
    class="card stack ${card.tone ?? 'attention'}"
    aria-label=${card.title}
    @submit=${handleSubmit(() => card.onSubmit?.())}
  >
    <h2>${card.title}</h2>
    ${body} ${actionFailure(model)}
  </form>`
