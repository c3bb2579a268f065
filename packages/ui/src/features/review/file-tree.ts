import type { FileChange } from '@baton/shared'
import { html } from 'lit'
import type { View } from '../../core/index.js'
import { visibleName } from './diff.js'

interface Leaf {
  readonly parts: readonly string[]
  readonly status: string
  readonly at: number
}

/** The tree lists no more files than this. The rest are reached with "Next files". */
const MAX_FILES = 5000

const level = (leaves: readonly Leaf[], go: (at: number) => void): View => {
  const folders = new Map<string, Leaf[]>()
  for (const leaf of leaves.filter(({ parts }) => parts.length > 1)) {
    const [name = '', ...parts] = leaf.parts
    if (!folders.has(name)) folders.set(name, [])
    folders.get(name)?.push({ ...leaf, parts })
  }
  const file = ({ parts: [name = ''], status, at }: Leaf): View =>
    html`<li>
      <button class="quiet" @click=${() => go(at)}>
        <span class="status ${status}" title=${status}>${status[0]}</span> ${visibleName(name)}
      </button>
    </li>`
  return html`<ul>
    ${[...folders].map(
      ([name, inside]) =>
        html`<li>
          <details open>
            <summary>${visibleName(name)}</summary>
            ${level(inside, go)}
          </details>
        </li>`,
    )}
    ${leaves.filter(({ parts }) => parts.length === 1).map(file)}
  </ul>`
}

export const treeView = (files: readonly FileChange[], go: (at: number) => void): View =>
  html`<nav class="card file-tree" aria-label="Changed files">
    ${level(
      files
        .slice(0, MAX_FILES)
        .map(({ path, status }, at) => ({ parts: path.split('/'), status, at })),
      go,
    )}
  </nav>`
