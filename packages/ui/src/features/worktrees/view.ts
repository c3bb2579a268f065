import type { Task } from '@baton/shared'
import { behindText, plural, type Uncommitted } from '@baton/shared/internal'
import { html, nothing } from 'lit'
import { icon } from '../../controls/index.js'
import type { View } from '../../core/index.js'

const FILES_SHOWN = 5

/** Warns that uncommitted changes in the user's checkout are not in the task's worktree. */
export const uncommittedNotice = ({ count, files }: Uncommitted, hasStarted: boolean): View => {
  if (count === 0) return nothing
  const named = files.slice(0, FILES_SHOWN)
  const more = count > named.length ? ` and ${count - named.length} more` : ''
  const verb = hasStarted ? (count === 1 ? 'was' : 'were') : 'will be'
  return html`<p class="note warning">
    ${icon('alert')}<span>
      ${plural(count, 'uncommitted change')} in your checkout ${verb} left out:
      <code>${named.join(', ')}</code>${more}.
      ${hasStarted ? 'The task began from the last commit.' : 'Commit first if the agents need your edits.'}</span
    >
  </p>`
}

export const behindNotice = ({ base }: Task): View =>
  base?.behind
    ? html`<p class="note warning">${icon('alert')}<span>${behindText(base)}</span></p>`
    : nothing
