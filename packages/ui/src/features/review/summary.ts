import type { FileChange, HandoffRecord, Task } from '@baton/shared'
import { plural } from '@baton/shared/internal'
import { html } from 'lit'
import { lineCounts } from '../../controls/index.js'
import { changesPath, type View } from '../../core/index.js'
import { changeName, visibleName } from './file-names.js'

export const changedFiles = (task: Task, index: number, record: HandoffRecord): View => {
  const { changed, state } = record
  const path = changesPath(task.id, index)
  if (!changed || state !== 'closed') return html`<p><a href=${path}>See its changes</a></p>`
  return changed.count === 0
    ? html`<p class="hint">It changed no file.</p>`
    : html`<div>
        <h3><a href=${path}>${plural(changed.count, 'file')} changed</a> ${lineCounts(changed)}</h3>
        <ul>
          ${changed.files.map((file) => html`<li><code>${changeName(file)}</code> <span class="hint">${file.status}</span></li>`)}
        </ul>
      </div>`
}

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
  const folder = ([name, inside]: [string, Leaf[]]): View =>
    html`<li>
      <details open>
        <summary>${visibleName(name)}</summary>
        ${level(inside, go)}
      </details>
    </li>`
  return html`<ul>
    ${[...folders].map(folder)} ${leaves.filter(({ parts }) => parts.length === 1).map(file)}
  </ul>`
}

export const treeView = (files: readonly FileChange[], go: (at: number) => void): View => {
  const listed = files.slice(0, MAX_FILES)
  const leaves = listed.map(({ path, status }, at) => ({ parts: path.split('/'), status, at }))
  return html`<nav class="card file-tree" aria-label="Changed files">${level(leaves, go)}</nav>`
}
