// Choosing the repository and the base branch of a new task.
import type { Folder, RepoInfo } from '@baton/shared'
import { html, nothing } from 'lit'
import { live } from 'lit/directives/live.js'
import { button, handleInput, icon, remoteView, select } from '../../controls/index.js'
import type { Handlers, MsgOf, Receiver } from '../../core/feature.js'
import { call, fromResult, isReply, loading, successOf, valueOf } from '../../core/index.js'
import type { Context, Remote, Send, Update, View, ViewProps } from '../../core/index.js'
import { uncommittedNotice } from '../worktrees/view.js'
import { inspectRepo } from './repository.js'

export interface Model {
  /** Null until the user has typed one or the server has suggested one. */
  readonly repo: string | null
  /** What the server says of `repo`. Null while that is blank or still being typed. */
  readonly repoInfo: Remote<RepoInfo> | null
  /** Blank for the branch that is checked out. */
  readonly baseBranch: string
  /** The folder that the picker shows, or null while it is closed. */
  readonly picker: Remote<Folder> | null
  /** Why the task was not created. Choosing another repository clears it. */
  readonly failure: string | null
}

export const init: Model = {
  repo: null,
  repoInfo: null,
  baseBranch: '',
  picker: null,
  failure: null,
}

const choose = (model: Model, repo: string): Update<Model> =>
  repo.trim() === ''
    ? [{ ...model, repo, repoInfo: null }, []]
    : [{ ...model, repo, repoInfo: loading }, [inspectRepo(repo.trim())]]

const browse = (model: Model, path: string | undefined): Update<Model> => [
  { ...model, picker: model.picker ?? loading },
  [call('listFolders', { query: { path } })],
]

export const handlers = {
  TypedRepo: ({ picker }, { text }: { text: string }) => [{ ...init, picker, repo: text }, []],
  ChoseRepo: (_, { path }: { path: string }) => choose(init, path),
  ChoseBase: (_, { text }: { text: string }) => [{ baseBranch: text }, []],
  LeftRepoField: (model) => choose(model, model.repo ?? ''),
  ToggledPicker: (model) => {
    if (model.picker) return [{ picker: null }, []]
    const parent = valueOf(model.repoInfo ?? loading)?.path.concat('/..')
    return browse(model, parent ?? (model.repo?.trim() || undefined))
  },
  OpenedFolder: (model, { path }: { path: string }) => browse(model, path),
} satisfies Handlers<Model>

type Msg = MsgOf<typeof handlers>

export const receive: Receiver<Model> = (model, msg) => {
  if (isReply(msg, 'listFolders')) return [{ picker: model.picker && fromResult(msg.result) }, []]
  if (isReply(msg, 'inspectRepo') && msg.request.query.path === model.repo?.trim())
    return [{ repoInfo: fromResult(msg.result) }, []]
  const server = model.repo === null && successOf(msg, 'server')
  return server ? choose(model, server.repo ?? server.recentRepos[0] ?? '') : [{}, []]
}

const folderRow = ({ name, path, isRepo }: Folder['folders'][number], send: Send<Msg>): View => {
  const label = html`${name}
  ${isRepo ? html`<span class="badge working">repository</span>` : nothing}`
  const open = (): void => send({ type: isRepo ? 'ChoseRepo' : 'OpenedFolder', path })
  return html`<li>
    ${button(label, open, { look: 'quiet', icon: isRepo ? 'branch' : 'folder' })}
  </li>`
}

const folderList = ({ path, parent, folders }: Folder, send: Send<Msg>): View =>
  html`<div class="picker card">
    <div class="row">
      ${button('Up', () => send({ type: 'OpenedFolder', path: parent ?? path }), { disabled: parent === null })}
      <code class="grow">${path}</code>
      ${button('Use this folder', () => send({ type: 'ChoseRepo', path }))}
    </div>
    ${folders.length === 0 ? html`<p class="empty">There is no folder in here.</p>` : nothing}
    <ul>
      ${folders.map((folder) => folderRow(folder, send))}
    </ul>
  </div>`

const baseSelect = ({ repoInfo, baseBranch }: Model, send: Send<Msg>): View => {
  const info = repoInfo && valueOf(repoInfo)
  const others = info?.branches.filter((name) => name !== info.branch) ?? []
  if (others.length === 0) return nothing
  const onInput = (text: string): void => send({ type: 'ChoseBase', text })
  return select({ label: 'Base branch', value: baseBranch, onInput }, [
    { value: '', text: `${info?.branch ?? 'The commit'} (checked out)` },
    ...others.map((name) => ({ value: name, text: name })),
  ])
}

const repoSummary = (info: RepoInfo, baseBranch: string): View => {
  const text = info.hasCommits
    ? `The task gets its own branch and worktree, from ${baseBranch || (info.branch ?? 'the current commit')}.`
    : 'This repository has no commit yet, so the task begins with no files.'
  return html`<p class="hint">${icon('branch')} ${text}</p>
    ${baseBranch ? nothing : uncommittedNotice(info.uncommitted, false)}`
}

export const statusView = ({ repo, repoInfo, baseBranch }: Model, { server }: Context): View => {
  if (repoInfo?.type === 'loading') return html`<p class="hint">Checking…</p>`
  if (repoInfo) return remoteView(repoInfo, (info) => repoSummary(info, baseBranch))
  const fallback = valueOf(server)?.repo ?? 'an empty scratch repository'
  return html`<p class="hint">
    ${repo?.trim() ? 'The path or the URL of a git repository.' : `Left blank, the task uses ${fallback}.`}
  </p>`
}

export const view = ({ model, context, send }: ViewProps<Model, Msg>): View =>
  html`<div class="row end">
      <label class="grow"
        >Repository
        <input
          list="recent-repos"
          autocomplete="off"
          spellcheck="false"
          .value=${live(model.repo ?? '')}
          @input=${handleInput((text) => send({ type: 'TypedRepo', text }))}
          @change=${() => send({ type: 'LeftRepoField' })}
        />
      </label>
      ${button('Browse', () => send({ type: 'ToggledPicker' }), { icon: 'folder', expanded: model.picker !== null })}
      <datalist id="recent-repos">
        ${valueOf(context.server)?.recentRepos.map((path) => html`<option value=${path}></option>`)}
      </datalist>
    </div>
    ${model.picker ? remoteView(model.picker, (folder) => folderList(folder, send)) : nothing}
    ${baseSelect(model, send)}`
