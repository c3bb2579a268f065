import type { HandoffRecord, Task } from '@baton/shared'
import { plural } from '@baton/shared/internal'
import { html, nothing } from 'lit'
import { changesPath, type View } from '../../core/index.js'
import { changeName, lineCounts } from './diff.js'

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

export const reviewNotice = ({ id, status, base, merged }: Task): View =>
  status.type === 'completed' && base
    ? html`<p class="note">
        <span
          >${merged ? `Merged into ${merged.branch}.` : 'Your own checkout is untouched.'}
          <a href=${changesPath(id)}>Review the changes${merged ? '' : ' and merge'}</a></span
        >
      </p>`
    : nothing
