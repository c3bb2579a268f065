import { html } from 'lit'
import type { View } from '../core/index.js'

const ring = 'M8 2a6 6 0 1 0 0 12A6 6 0 0 0 8 2z'

/** Strokes on a 16 by 16 grid. */
const paths = {
  baton: 'M4 12l8-8',
  plus: 'M8 3v10M3 8h10',
  circle: ring,
  dot: 'M8 7a1 1 0 1 0 0 2 1 1 0 0 0 0-2z',
  check: `${ring}M5.5 8.2l1.8 1.8 3.2-3.7`,
  cross: `${ring}M6 6l4 4M10 6l-4 4`,
  stop: `${ring}M4 12l8-8`,
  spinner: 'M8 2a6 6 0 1 1-6 6',
  clock: `${ring}M8 5v3l2 1.5`,
  hand: `${ring}M6.3 6.5A1.7 1.7 0 1 1 8 8.2v.6M8 11v.1`,
  hourglass: 'M4 2h8M4 14h8M5 2c0 4 6 8 6 12M11 2c0 4-6 8-6 12',
  list: 'M6 4h7M6 8h7M6 12h7M3 4v.1M3 8v.1M3 12v.1',
  alert: 'M8 2.5l6 11H2zM8 7v3M8 11.8v.1',
  chevron: 'M6 4l4 4-4 4',
  copy: 'M6 6h7v7H6zM10 6V3H3v7h3',
  clip: 'M12.5 7.5L8 12a3 3 0 0 1-4.2-4.2l4.7-4.7a2 2 0 0 1 2.8 2.8L6.8 10.4',
  folder: 'M2 4h4l1.5 1.5H14V13H2z',
  branch: 'M5 2v12M5 10c0-3 6-1 6-6',
  tool: 'M3 4l4 4-4 4M9 12h4',
  back: 'M4 3v4a2 2 0 0 0 2 2h7M10 6l3 3-3 3',
  rewind: 'M6 3L3 6l3 3M3 6h6.5a3.5 3.5 0 0 1 0 7H6',
  close: 'M4 4l8 8M12 4l-8 8',
  bell: 'M3 11.5c1-1 1-3 1-5a4 4 0 0 1 8 0c0 2 0 4 1 5zM7 13.7h2',
  search: 'M7 2.5a4.5 4.5 0 1 0 0 9 4.5 4.5 0 0 0 0-9zM10.3 10.3l3.2 3.2',
  more: 'M3 7.6v.8M8 7.6v.8M13 7.6v.8',
  widen: 'M6 5L3 8l3 3M10 5l3 3-3 3',
  chat: 'M2.5 3h11v8H7l-3 2.5V11H2.5z',
} as const

export type IconName = keyof typeof paths

export const icon = (name: IconName): View =>
  html`<svg class="icon icon-${name}" viewBox="0 0 16 16" aria-hidden="true">
    <path d=${paths[name]} />
  </svg>`

/** A badge's text, icon and colour. Colour alone never shows a status. */
export type Badge = readonly [label: string, icon: IconName, tone: string]

export const badge = ([label, name, tone]: Badge): View =>
  html`<span class="badge ${tone}">${icon(name)} ${label}</span>`
