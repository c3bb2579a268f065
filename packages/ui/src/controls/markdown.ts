import { html } from 'lit'
import { guard } from 'lit/directives/guard.js'
import type { View } from '../core/index.js'
import { lazyView } from './feedback.js'

/** Parsing more than this would hold up the page. */
const MAX_CHARS = 200_000

const plain = (text: string): View => html`<p class="plain">${text}</p>`
const parsed = lazyView(() => import('./render-markdown.js'), plain)

/** Shows text as sanitised Markdown, and as plain text until the parser has loaded. */
export const markdownView = (text: string): View =>
  html`<markdown-text
    >${guard([text], () => (text.length <= MAX_CHARS ? parsed : plain)(text))}</markdown-text
  >`
