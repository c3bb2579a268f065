import type { FileChange } from '@baton/shared'
import { html, type TemplateResult } from 'lit'
import { shownName } from '../../parts/diff/view.js'

interface Leaf {
  readonly parts: readonly string[]
  readonly status: string
  readonly at: number
}

/** Past this, the rest are reached through the pages of files. */
const MOST_FILES = 5000

const level = (leaves: readonly Leaf[], go: (at: number) => void): TemplateResult => {
  const folders = new Map<string, Leaf[]>()
  for (const {
    parts: [name = '', ...parts],
    ...leaf
  } of leaves)
    if (parts.length > 0)
      void (folders.get(name)?.push({ ...leaf, parts }) ?? folders.set(name, [{ ...leaf, parts }]))
  const file = ({ parts: [name = ''], status, at }: Leaf): TemplateResult =>
    html`<li>
      <button class="quiet" @click=${() => go(at)}>
        <span class="status ${status}" title=${status}>${status[0]}</span> ${shownName(name)}
      </button>
    </li>`
  return html`<ul>
    ${[...folders].map(
      ([name, inside]) =>
        html`<li>
          <details open>
            <summary>${shownName(name)}</summary>
            ${level(inside, go)}
          </details>
        </li>`,
    )}
    ${leaves.filter(({ parts }) => parts.length === 1).map(file)}
  </ul>`
}

export const treeView = (files: readonly FileChange[], go: (at: number) => void): TemplateResult =>
  html`<nav class="card file-tree" aria-label="Changed files">
    ${level(
      files
        .slice(0, MOST_FILES)
        .map(({ path, status }, at) => ({ parts: path.split('/'), status, at })),
      go,
    )}
  </nav>`
