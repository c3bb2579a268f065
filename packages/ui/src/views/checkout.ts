import { plural, type Uncommitted } from '@baton/shared/internal'
import { html, nothing } from 'lit'
import type { View } from './controls.js'
import { icon } from './icons.js'

const FILES_SHOWN = 5

/** Tells the user that their uncommitted work is no part of a task. */
export const leftOutNotice = ({ count, files }: Uncommitted, begun: boolean): View => {
  if (count === 0) return nothing
  const named = files.slice(0, FILES_SHOWN)
  const more = count > named.length ? ` and ${count - named.length} more` : ''
  const verb = begun ? (count === 1 ? 'was' : 'were') : 'will be'
  return html`<p class="note warning">
    ${icon('alert')}<span>
      ${plural(count, 'uncommitted change')} in your checkout ${verb} left out:
      <code>${named.join(', ')}</code>${more}.
      ${begun ? 'The task began from the last commit.' : 'Commit first if the agents need your edits.'}</span
    >
  </p>`
}
