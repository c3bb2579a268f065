// The fields that narrow a search or the spending.
import type { ServerInfo } from '@baton/shared'
import { html } from 'lit'
import { live } from 'lit/directives/live.js'
import { handleInput, select } from '../../controls/index.js'
import { valueOf, type Remote, type View } from '../../core/index.js'

/** A blank one narrows nothing. */
export type Filters = Readonly<Record<'repo' | 'from' | 'to', string>>

export const noFilters: Filters = { repo: '', from: '', to: '' }

const { timeZone } = new Intl.DateTimeFormat().resolvedOptions()

export const filtersToSend = ({
  repo,
  from,
  to,
}: Filters): Partial<Filters> & { timeZone: string } => ({
  ...(repo && { repo }),
  ...(from && { from }),
  ...(to && { to }),
  timeZone,
})

export const filtersView = (
  filters: Filters,
  server: Remote<ServerInfo>,
  change: (filters: Filters) => void,
): View => {
  const repos = (valueOf(server)?.recentRepos ?? []).map((repo) => ({ value: repo, text: repo }))
  const day = (label: string, end: 'from' | 'to'): View =>
    html`<label
      >${label}<input
        type="date"
        .value=${live(filters[end])}
        @change=${handleInput((day) => change({ ...filters, [end]: day }))}
    /></label>`
  return html`${select({ label: 'Repository', value: filters.repo, onInput: (repo) => change({ ...filters, repo }) }, [{ value: '', text: 'All' }, ...repos])}
  ${day('From', 'from')} ${day('To', 'to')}`
}
