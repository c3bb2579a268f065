import type { Folder, RepoInfo } from '@baton/shared'
import { html, nothing } from 'lit'
import { live } from 'lit/directives/live.js'
import { button, folderName, handleInput, icon, remoteView, select } from '../../controls/index.js'
import { valueOf } from '../../core/index.js'
import type { Context, Send, View, ViewProps } from '../../core/index.js'
import { uncommittedNotice } from '../worktrees/view.js'
import type { Model, Msg } from './picker.js'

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

export const repoStatus = (
  { repoPath, repoInfo, baseBranch }: Model,
  { server }: Context,
): View => {
  if (repoInfo?.type === 'loading') return html`<p class="hint">Checking…</p>`
  if (repoInfo) return remoteView(repoInfo, (info) => repoSummary(info, baseBranch))
  const own = valueOf(server)?.repo
  const fallback = own ? folderName(own) : 'an empty scratch repository'
  return html`<p class="hint">
    ${repoPath?.trim() ? 'The path or the URL of a git repository.' : `Left blank, the task uses ${fallback}.`}
  </p>`
}

export const repoFields = ({ model, context, send }: ViewProps<Model, Msg>): View =>
  html`<div class="row end">
      <label class="grow"
        >Repository
        <input
          list="recent-repos"
          autocomplete="off"
          spellcheck="false"
          .value=${live(model.repoPath ?? '')}
          @input=${handleInput((text) => send({ type: 'TypedRepo', text }))}
          @change=${() => send({ type: 'LeftRepoField' })}
        />
      </label>
      ${button('Browse', () => send({ type: 'ToggledPicker' }), { icon: 'folder', expanded: model.picker !== null })}
      <datalist id="recent-repos">
        ${valueOf(context.server)?.recentRepos.map((path) => html`<option value=${path}></option>`)}
      </datalist>
      ${baseSelect(model, send)}
    </div>
    ${model.picker ? remoteView(model.picker, (folder) => folderList(folder, send)) : nothing}`
