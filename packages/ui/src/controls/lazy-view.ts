import { html, nothing } from 'lit'
import { until } from 'lit/directives/until.js'
import type { View } from '../core/index.js'
import { failure } from './feedback.js'

/**
 * A view whose code is fetched when it is first drawn. Until then, and if the fetch fails,
 * `fallback` is drawn. Without one, a failure is reported.
 */
export const lazyView = <Props>(
  load: () => Promise<(props: Props) => unknown>,
  fallback?: (props: Props) => View,
): ((props: Props) => View) => {
  let view: ((props: Props) => unknown) | null = null
  const loadAndDraw = (props: Props): Promise<unknown> =>
    load().then(
      (loaded) => (view = loaded)(props),
      () => fallback?.(props) ?? failure('Part of the page did not load. Reload to try again.'),
    )
  return (props) =>
    html`${until(view ? view(props) : loadAndDraw(props), fallback?.(props) ?? nothing)}`
}
