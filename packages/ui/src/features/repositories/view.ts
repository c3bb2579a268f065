import { html, nothing } from 'lit'
import { actionButton, folderName, select } from '../../controls/index.js'
import { valueOf } from '../../core/index.js'
import type { Context, RouteName, View, ViewProps } from '../../core/index.js'
import type { Model, Msg } from './update.js'

/** The routes whose failures show in the page's header. */
export const repositoryRoutes: readonly RouteName[] = ['trustRepo']

export const trustNotice = ({ model, send }: ViewProps<Model, Msg>): View =>
  model.repo?.hasSettings && !model.repo.trusted
    ? html`<div class="note">
        <span class="grow"
          >You have not trusted this repository, so Baton skips its agents that run commands, its
          tool approvals and its settings for agent programs.</span
        >
        ${actionButton(model, { label: 'Trust it', route: 'trustRepo', onClick: () => send({ type: 'ClickedTrust' }) })}
      </div>`
    : nothing

/** Chooses among the recent repositories. The empty value is the one that the server runs in. */
export const repoSelect = (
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
