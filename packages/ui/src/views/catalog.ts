// What the lists of agents and of workflows have in common.
import type { SkippedFile } from '@baton/shared'
import { html, nothing, type TemplateResult } from 'lit'
import type { Context } from '../app/model.js'
import { valueOf } from '../app/remote.js'
import { select, type View } from './controls.js'
import { folderName } from './format.js'

const sources: Readonly<Record<string, string>> = {
  'built-in': 'Built in',
  user: 'Your Claude folder',
  shared: 'Shared by all servers',
  baton: "Baton's data folder",
  'repo-claude': 'This repository',
  'repo-baton': 'This repository',
}

export const origin = ({ source, path }: { source: string; path: string | null }): TemplateResult =>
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

/** Blank stands for the server's own repository. */
export const repoChoice = (
  { server }: Context,
  value: string,
  onInput: (repo: string) => void,
): View => {
  const { repo = null, recentRepos = [] } = valueOf(server) ?? {}
  const others = recentRepos
    .filter((path) => path !== repo)
    .map((path) => ({ value: path, text: folderName(path) }))
  return others.length === 0
    ? nothing
    : select({ label: 'Repository', value, onInput }, [
        { value: '', text: repo ? folderName(repo) : 'None' },
        ...others,
      ])
}
