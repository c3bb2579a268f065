// Inspecting and trusting a repository, and choosing among the recent ones.
import type { RepoInfo, Task } from '@baton/shared'
import { html, nothing } from 'lit'
import type { Field } from '../../controls/fields.js'
import { actionButton, folderName, select } from '../../controls/index.js'
import { startAction, type HasAction } from '../../core/action.js'
import { call, isReply, successOf, valueOf } from '../../core/index.js'
import type { Cmd, Context, Handlers, MsgOf, Receiver, RuntimeMsg } from '../../core/index.js'
import type { View, ViewProps } from '../../core/index.js'

export interface Model extends HasAction {
  readonly repo: RepoInfo | null
}

export const init = { repo: null }

export const inspectRepo = (path: string): Cmd => call('inspectRepo', { query: { path } })

/** The repository to read again: after each connection, and once it has been trusted. */
export const repoToLoad = ({ stale }: { stale: boolean }, msg: RuntimeMsg): string | undefined => {
  const task = stale ? successOf(msg, 'getTask') : null
  return isReply(msg, 'trustRepo') ? msg.request.body.path : task?.repo
}

export const handlers = {
  ClickedTrust: (model, _, { repo }) =>
    startAction(model, call('trustRepo', { body: { path: repo, trusted: true } })),
} satisfies Handlers<Model, Task>

export const receive: Receiver<Model> = (model, msg) =>
  isReply(msg, 'inspectRepo') ? [{ repo: successOf(msg, 'inspectRepo') }, []] : [model, []]

export const trustNotice = ({ model, send }: ViewProps<Model, MsgOf<typeof handlers>>): View =>
  model.repo?.hasSettings && !model.repo.trusted
    ? html`<div class="note">
        <span class="grow"
          >You have not trusted this repository, so Baton skips its agents that run commands, its
          tool approvals and its settings for agent programs, such as hooks and MCP servers.
          ${model.repo.settingsFiles.length > 0 ? html`Held back: <code>${model.repo.settingsFiles.join(', ')}</code>` : nothing}</span
        >
        ${actionButton({ model, send }, { label: 'Trust it', route: 'trustRepo', msg: { type: 'ClickedTrust' } })}
      </div>`
    : nothing

/** Chooses among the recent repositories. The empty value is the one that the server runs in. */
export const repoSelect = ({ server }: Context, value: string, onInput: Field['onInput']): View => {
  const { repo = null, recentRepos = [] } = valueOf(server) ?? {}
  const others = recentRepos.filter((path) => path !== repo)
  if (others.length === 0) return nothing
  return select({ label: 'Repository', value, onInput }, [
    { value: '', text: repo ? folderName(repo) : 'None' },
    ...others.map((path) => ({ value: path, text: folderName(path) })),
  ])
}
