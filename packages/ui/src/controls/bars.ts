// Bars for charts. They only repeat figures that stand beside them, so screen readers skip them.
import { html } from 'lit'
import type { View } from '../core/index.js'

export type Segment = readonly [tone: 'good' | 'bad' | 'plain' | 'weak', size: number | null]

/** A bar that is full when its segments add up to `most`. */
export const bar = (segments: readonly Segment[], most: number): View =>
  html`<span class="bar" aria-hidden="true"
    >${segments.map(([tone, size]) => html`<span class="bar-${tone}" .style=${`flex-basis: ${most > 0 ? (100 * (size ?? 0)) / most : 0}%`}></span>`)}</span
  >`

export const legend = (entries: readonly (readonly [Segment[0], string])[]): View =>
  html`<p class="meta" aria-hidden="true">
    ${entries.map(([tone, text]) => html`<span><span class="swatch bar-${tone}"></span> ${text}</span>`)}
  </p>`
