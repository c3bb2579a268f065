import type { Folder, RepoInfo } from '@baton/shared'
import { html, nothing, type TemplateResult } from 'lit'
import { live } from 'lit/directives/live.js'
import type { Send } from '../../app/messages.js'
import type { Context } from '../../app/model.js'
import { valueOf } from '../../app/remote.js'
import { leftOutNotice } from '../../views/checkout.js'
import {
  failure,
  remoteView,
  select,
  submitted,
  textArea,
  typed,
  type View,
} from '../../views/controls.js'
import { fileChip, filePicker, pasted } from '../../views/files.js'
import { icon } from '../../views/icons.js'
import type { Msg } from './messages.js'
import type { Model } from './model.js'

const folderList = ({ path, parent, folders }: Folder, send: Send<Msg>): TemplateResult =>
  html`<div class="picker">
    <div class="row">
      <button
        type="button"
        ?disabled=${parent === null}
        @click=${() => send({ type: 'OpenedFolder', path: parent ?? path })}
      >
        Up
      </button>
      <code class="grow">${path}</code>
      <button type="button" @click=${() => send({ type: 'ChoseRepo', path })}>
        Use this folder
      </button>
    </div>
    ${folders.length === 0 ? html`<p class="empty">There is no folder in here.</p>` : nothing}
    <ul>
      ${folders.map(
        (folder) =>
          html`<li>
            <button
              type="button"
              class="quiet"
              @click=${() => send({ type: folder.isRepo ? 'ChoseRepo' : 'OpenedFolder', path: folder.path })}
            >
              ${icon(folder.isRepo ? 'branch' : 'folder')} ${folder.name}
              ${folder.isRepo ? html`<span class="badge working">repository</span>` : nothing}
            </button>
          </li>`,
      )}
    </ul>
  </div>`

const baseChoice = ({ repoInfo, baseBranch }: Model, send: Send<Msg>): View => {
  const info = repoInfo && valueOf(repoInfo)
  const others = info?.branches.filter((name) => name !== info.branch) ?? []
  return others.length === 0
    ? nothing
    : select(
        {
          label: 'Base branch',
          value: baseBranch,
          onInput: (text) => send({ type: 'ChoseBase', text }),
        },
        [
          { value: '', text: `${info?.branch ?? 'The commit'} (checked out)` },
          ...others.map((name) => ({ value: name, text: name })),
        ],
      )
}

const repoFacts = (info: RepoInfo, baseBranch: string): TemplateResult =>
  html`<p class="hint">
      ${icon('branch')}
      ${
        info.hasCommits
          ? `The task gets its own branch and worktree, from ${baseBranch || (info.branch ?? 'the current commit')}.`
          : 'This repository has no commit yet, so the task begins with no files.'
      }
    </p>
    ${baseBranch ? nothing : leftOutNotice(info.uncommitted, false)}`

const repoStatus = ({ repo, repoInfo, baseBranch }: Model, { server }: Context): View => {
  if (repoInfo)
    return repoInfo.type === 'loading'
      ? html`<p class="hint">Checking…</p>`
      : remoteView(repoInfo, (info) => repoFacts(info, baseBranch))
  const fallback = valueOf(server)?.repo ?? 'an empty scratch repository'
  return html`<p class="hint">
    ${repo?.trim() ? 'The path or the URL of a git repository.' : `Left blank, the task uses ${fallback}.`}
  </p>`
}

export const newTaskView = (model: Model, context: Context, send: Send<Msg>): TemplateResult => {
  const add = (files: readonly File[]): void => send({ type: 'AddedFiles', files })
  return html`<form
    class="narrow stack"
    @submit=${submitted(() => send({ type: 'Submitted' }))}
    @paste=${pasted(add)}
  >
    <h1>New task</h1>
    ${textArea({
      id: 'description',
      label: 'Description',
      placeholder: 'What should be done? You can paste images here.',
      value: model.description,
      rows: 7,
      required: true,
      onInput: (text) => send({ type: 'TypedDescription', text }),
    })}
    <div class="row">
      ${filePicker(add)}
      ${model.uploads.map(({ filename, file }) => fileChip(filename, filename, file.size, () => send({ type: 'RemovedFile', filename })))}
    </div>
    <div class="row end">
      <label class="grow"
        >Repository
        <input
          list="recent-repos"
          autocomplete="off"
          spellcheck="false"
          .value=${live(model.repo ?? '')}
          @input=${typed((text) => send({ type: 'TypedRepo', text }))}
          @change=${() => send({ type: 'LeftRepoField' })}
        />
      </label>
      <button
        type="button"
        aria-expanded=${model.picker !== null}
        @click=${() => send({ type: 'ToggledPicker' })}
      >
        ${icon('folder')} Browse
      </button>
      <datalist id="recent-repos">
        ${valueOf(context.server)?.recentRepos.map((path) => html`<option value=${path}></option>`)}
      </datalist>
    </div>
    ${model.picker ? remoteView(model.picker, (folder) => folderList(folder, send)) : nothing}
    ${baseChoice(model, send)}
    <div class="row">
      <button class="primary" ?disabled=${model.saving}>
        ${model.saving ? icon('spinner') : nothing} Create task
      </button>
      <a href="/">Back to the board</a>
    </div>
    ${repoStatus(model, context)}
    ${model.repoInfo?.type === 'failed' && model.repoInfo.detail === model.failure ? nothing : failure(model.failure)}
  </form>`
}
