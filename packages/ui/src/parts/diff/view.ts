import type { FileChange } from '@baton/shared'
import { plural } from '@baton/shared/internal'
import { html, nothing, type TemplateResult } from 'lit'
import { guard } from 'lit/directives/guard.js'
import { repeat } from 'lit/directives/repeat.js'
import type { Send } from '../../app/messages.js'
import { loaded, loading } from '../../app/remote.js'
import { remoteView, type View } from '../../views/controls.js'
import { icon } from '../../views/icons.js'
import './diff-lines.js'
import type { Remarks } from './diff-lines.js'
import { fileId, FILES_AT_ONCE, LINES_AT_ONCE, shownOf, type Model, type Msg } from './update.js'

export interface Scene {
  readonly model: Model
  readonly split: boolean
  readonly send: Send<Msg>
  /** `version` changes whenever that file's remarks do. */
  readonly remarks?: (path: string) => Remarks & { readonly version: string }
}

/** A control character in a name shows as its symbol, so that two names never look alike. */
export const shownName = (path: string): string =>
  path.replace(/\p{Cc}/gu, (char) => String.fromCharCode(0x2400 + Math.min(char.charCodeAt(0), 33)))

export const counts = ({
  additions,
  deletions,
}: Pick<FileChange, 'additions' | 'deletions'>): TemplateResult =>
  html`<span class="counts"
    ><span class="good-text">+${additions.toLocaleString('en-US')}</span>
    <span class="bad-text">−${deletions.toLocaleString('en-US')}</span></span
  >`

export const nameOf = ({ path, oldPath }: Pick<FileChange, 'path' | 'oldPath'>): string =>
  shownName(oldPath === null ? path : `${oldPath} → ${path}`)

const noteOn = (file: FileChange | null): string | null => {
  if (!file || file.folded) return 'This change is too large to show here. Read it with git diff.'
  if (file.binary) return 'A binary file.'
  if (file.additions + file.deletions > 0) return null
  return file.status === 'added' || file.status === 'deleted'
    ? 'An empty file.'
    : 'Its content is the same.'
}

const modeOf = ({ patch }: FileChange): View => {
  const mode = /^old mode \d+\nnew mode (\d+)/m.exec(patch.slice(0, 10_000))?.[1]
  return mode
    ? html`<span class="badge">${mode === '100755' ? 'now' : 'no longer'} executable</span>`
    : nothing
}

const body = ({ model, split, send, remarks }: Scene, listed: FileChange, count: number): View =>
  remoteView(listed.folded ? (model.whole.get(listed.path) ?? loading) : loaded(listed), (file) => {
    const [{ path }, note] = [listed, noteOn(file)]
    if (note || !file) return html`<p class="file-note">${note}</p>`
    const own = remarks?.(path) ?? null
    const more = (): void => send({ type: 'ChoseLines', path, count: count * 2 })
    return html`${guard([file.patch, split, count, own?.version], () => html`<diff-lines .path=${path} .patch=${file.patch} .split=${split} .most=${count} .more=${more} .remarks=${own}></diff-lines>`)}`
  })

const fileView = (
  scene: Scene,
  { file, at, count }: ReturnType<typeof shownOf>[number],
): TemplateResult =>
  html`<div class="card file" data-path=${file.path}>
    <button
      id=${fileId(scene.model, at)}
      class="event disclosure"
      aria-expanded=${count > 0}
      @click=${() => scene.send({ type: 'ChoseLines', path: file.path, count: count > 0 ? 0 : LINES_AT_ONCE })}
    >
      ${icon('chevron')}<code class="grow">${nameOf(file)}</code>
      ${file.folded ? html`<span class="badge attention">large</span>` : nothing}
      ${modeOf(file)}<span class="badge">${file.status}</span
      >${file.binary ? html`<span class="badge">binary</span>` : counts(file)}
    </button>
    ${count > 0 ? body(scene, file, count) : nothing}
  </div>`

export const diffView = (scene: Scene, empty: string): View =>
  remoteView(scene.model.files, (files) => {
    const shown = shownOf(scene.model)
    const [first, last] = [shown[0]?.at ?? 0, (shown.at(-1)?.at ?? 0) + 1]
    const go = (label: string, at: number): TemplateResult =>
      html`<button
        ?disabled=${at < 0 || at >= files.length}
        @click=${() => scene.send({ type: 'WentToFile', at })}
      >
        ${label}
      </button>`
    const pager = html`<div class="row">
      <span class="hint grow">${first + 1} to ${last} of ${plural(files.length, 'file')}</span
      >${go('Previous files', first - FILES_AT_ONCE)} ${go('Next files', last)}
    </div>`
    return files.length === 0
      ? html`<p class="empty">${empty}</p>`
      : html`${repeat(
          shown,
          ({ file }) => file.path,
          (it) => fileView(scene, it),
        )}
        ${files.length > FILES_AT_ONCE ? pager : nothing}`
  })
