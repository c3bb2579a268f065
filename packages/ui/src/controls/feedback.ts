// How the page shows a request: pending, failed or loaded.
import { html, nothing } from 'lit'
import { until } from 'lit/directives/until.js'
import { isPending } from '../core/index.js'
import type { HasAction, Remote, RouteName, View, ViewProps } from '../core/index.js'
import { handleSubmit } from './fields.js'
import { icon } from './icons.js'

export const failure = (detail: string | null): View =>
  detail === null ? nothing : html`<p class="failure" role="alert">${detail}</p>`

export const remoteView = <A>(remote: Remote<A>, show: (value: A) => View): View => {
  if (remote.type === 'loaded') return show(remote.value)
  return remote.type === 'failed' ? failure(remote.detail) : html`<p class="empty">Loading…</p>`
}

type ActionProps<Msg> = Omit<ViewProps<HasAction, Msg>, 'context'>

interface ActionButton<Msg> {
  readonly label: string
  readonly route: RouteName
  readonly look?: 'primary' | 'danger' | 'quiet'
  /** Disables the button for a reason other than a pending action. */
  readonly blocked?: boolean
  /** The key that does the same. */
  readonly key?: 'Escape'
  /** What a click sends. Without it, the button submits its form. */
  readonly msg?: NoInfer<Msg>
}

/** While any action is pending the button is `aria-disabled`: `disabled` would drop the focus. */
export const actionButton = <Msg>(props: ActionProps<Msg>, button: ActionButton<Msg>): View =>
  html`<button
    type=${button.msg ? 'button' : 'submit'}
    class=${button.look ?? nothing}
    aria-disabled=${button.blocked || props.model.action?.type === 'pending'}
    aria-keyshortcuts=${button.key ?? nothing}
    @click=${() => button.msg && props.send(button.msg)}
  >
    ${isPending(props.model, button.route) ? icon('spinner') : nothing} ${button.label}
    ${button.key ? html`<kbd aria-hidden="true">Esc</kbd>` : nothing}
  </button>`

/** Why the last action failed, if it called one of `routes`. With none given, any route counts. */
export const actionFailure = ({ action }: HasAction, ...routes: readonly RouteName[]): View =>
  action?.type === 'failed' && (routes.length === 0 || routes.includes(action.route))
    ? failure(action.detail)
    : nothing

interface Card<Msg> {
  readonly title: string
  readonly tone?: 'attention' | 'bad' | 'neutral'
  /** What submitting the form sends. */
  readonly msg?: NoInfer<Msg>
}

/** A form that asks the user for a decision, and shows why its last request failed. */
export const actionCard = <Msg>(props: ActionProps<Msg>, card: Card<Msg>, body: View): View =>
  html`<form
    class="card stack ${card.tone ?? 'attention'}"
    aria-label=${card.title}
    @submit=${handleSubmit(() => card.msg && props.send(card.msg))}
  >
    <h2>${card.title}</h2>
    ${body} ${actionFailure(props.model)}
  </form>`

/**
 * The `view` of a module that is fetched when it is first drawn. Until then, and if the fetch
 * fails, `fallback` is drawn. Without one, a failure is reported.
 */
export const lazyView = <Props>(
  load: () => Promise<{ view: (props: Props) => unknown }>,
  fallback?: (props: Props) => View,
): ((props: Props) => View) => {
  let view: ((props: Props) => unknown) | null = null
  const loadAndDraw = (props: Props): Promise<unknown> =>
    load().then(
      (loaded) => (view = loaded.view)(props),
      () => fallback?.(props) ?? failure('Part of the page did not load. Reload to try again.'),
    )
  return (props) =>
    html`${until(view ? view(props) : loadAndDraw(props), fallback?.(props) ?? nothing)}`
}
