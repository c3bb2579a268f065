import type { FileChange, SkippedFile } from '@baton/shared'
import { html, nothing } from 'lit'
import { repeat } from 'lit/directives/repeat.js'
import type { View } from '../core/index.js'

/** Draws a list in which an item keeps its elements, wherever it moves, by its field `key`. */
export const repeatBy = <A>(
  key: keyof A,
  items: readonly A[],
  show: (item: A, at: number) => View,
): View => html`${repeat(items, (item) => item[key], show)}`

/** Where an agent or a workflow comes from. */
const sources: Readonly<Record<string, string>> = {
  'built-in': 'Built in',
  user: 'Your Claude folder',
  shared: 'Shared by all servers',
  baton: "Baton's data folder",
  'repo-claude': 'This repository',
  'repo-baton': 'This repository',
}

export const sourceHint = ({ source, path }: { source: string; path: string | null }): View =>
  html`<p class="hint">
    ${sources[source] ?? source}${path ? html`: <code>${path}</code>` : nothing}
  </p>`

export const skippedFiles = (skipped: readonly SkippedFile[]): View =>
  skipped.length === 0
    ? nothing
    : html`<section class="card stack" aria-label="Skipped files">
        <h2>Skipped files</h2>
        <ul class="entries">
          ${skipped.map(({ path, reason }) => html`<li><code>${path}</code><span class="hint">Skipped because ${reason}.</span></li>`)}
        </ul>
      </section>`

export const lineCounts = (change: Pick<FileChange, 'additions' | 'deletions'>): View =>
  html`<span class="counts"
    ><span class="good-text">+${change.additions.toLocaleString('en-US')}</span>
    <span class="bad-text">−${change.deletions.toLocaleString('en-US')}</span></span
  >`
