import { html } from 'lit'
import type { View } from '../core/index.js'

const lineKinds: Readonly<Record<string, string>> = { '+': 'added', '-': 'deleted', '@': 'muted' }

/** The lines of a unified diff, in colour, for a `<pre>`. */
export const patchLines = (lines: readonly string[]): readonly View[] =>
  lines.map((line) => html`<span class="patch-line ${lineKinds[line[0] ?? '']}">${line}</span>`)
