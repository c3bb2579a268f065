import type { FileChange } from '@baton/shared'
import { plural } from '@baton/shared/internal'
import { html, nothing } from 'lit'
import { guard } from 'lit/directives/guard.js'
import { repeat } from 'lit/directives/repeat.js'
import { button, foldRow, lazyView, remoteView } from '../../controls/index.js'
import { loaded, loading, type Send, type View } from '../../core/index.js'
import type { LineComments } from './diff-lines.js'
import { fileId, FILES_PER_PAGE, LINES_SHOWN, shownFiles } from './update-diff.js'
import type { Model, Msg, ShownFile } from './update-diff.js'

export interface DiffProps {
  readonly model: Model
  readonly split: boolean
  readonly send: Send<Msg>
  /** `version` changes whenever that file's comments do. */
  readonly commentsOn?: (path: string) => LineComments & { readonly version: string }
}

/** A control character in a name shows as its symbol, so that two names never look alike. */
export const visibleName = (path: string): string =>
  path.replace(/\p{Cc}/gu, (char) => String.fromCharCode(0x2400 + Math.min(char.charCodeAt(0), 33)))

export const lineCounts = (change: Pick<FileChange, 'additions' | 'deletions'>): View =>
  html`<span class="counts"
    ><span class="good-text">+${change.additions.toLocaleString('en-US')}</span>
    <span class="bad-text">−${change.deletions.toLocaleString('en-US')}</span></span
  >`

export const changeName = ({ path, oldPath }: Pick<FileChange, 'path' | 'oldPath'>): string =>
  visibleName(oldPath === null ? path : `${oldPath} → ${path}`)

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

const diffLines = lazyView(async () => (await import('./diff-lines.js')).diffLines)

const fileBody = (props: DiffProps, listed: FileChange, count: number): View => {
  const { model, split, send } = props
  const { path, folded } = listed
  return remoteView(folded ? (model.largeFiles.get(path) ?? loading) : loaded(listed), (file) => {
    const note = noteOn(file)
    if (note || !file) return html`<p class="file-note">${note}</p>`
    const comments = props.commentsOn?.(path) ?? null
    const showMore = (): void => send({ type: 'ChoseLines', path, count: count * 2 })
    const lines = { path, patch: file.patch, split, maxLines: count, showMore, comments }
    return html`${guard([file.patch, split, count, comments?.version], () => diffLines(lines))}`
  })
}

const fileView = (props: DiffProps, { file, at, count }: ShownFile): View => {
  const open = count > 0
  const toggle = (): void =>
    props.send({ type: 'ChoseLines', path: file.path, count: open ? 0 : LINES_SHOWN })
  const summary = html`<code class="grow">${changeName(file)}</code>
    ${file.folded ? html`<span class="badge attention">large</span>` : nothing} ${modeOf(file)}<span
      class="badge"
      >${file.status}</span
    >${file.binary ? html`<span class="badge">binary</span>` : lineCounts(file)}`
  return html`<div class="card file" data-path=${file.path}>
    ${foldRow(summary, open, toggle, fileId(props.model, at))}
    ${open ? fileBody(props, file, count) : nothing}
  </div>`
}

export const diffView = (props: DiffProps, empty: string): View =>
  remoteView(props.model.files, (files) => {
    const shown = shownFiles(props.model)
    const [first, last] = [shown[0]?.at ?? 0, (shown.at(-1)?.at ?? 0) + 1]
    const go = (label: string, at: number): View =>
      button(label, () => props.send({ type: 'WentToFile', at }), { disabled: !files[at] })
    const pager = html`<div class="row">
      <span class="hint grow">${first + 1} to ${last} of ${plural(files.length, 'file')}</span
      >${go('Previous files', first - FILES_PER_PAGE)} ${go('Next files', last)}
    </div>`
    return files.length === 0
      ? html`<p class="empty">${empty}</p>`
      : html`${repeat(
          shown,
          ({ file }) => file.path,
          (it) => fileView(props, it),
        )}
        ${files.length > FILES_PER_PAGE ? pager : nothing}`
  })
