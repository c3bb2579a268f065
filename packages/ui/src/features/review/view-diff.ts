import type { FileChange } from '@baton/shared'
import { plural } from '@baton/shared/internal'
import { html, nothing } from 'lit'
import { guard } from 'lit/directives/guard.js'
import { repeat } from 'lit/directives/repeat.js'
import {
  button,
  checkbox,
  foldRow,
  lazyView,
  lineCounts,
  remoteView,
} from '../../controls/index.js'
import { filePath, loaded, loading } from '../../core/index.js'
import type { Send, View } from '../../core/index.js'
import type { LineComments, LineNotes } from './diff-lines.js'
import {
  fileId,
  FILES_PER_PAGE,
  LINES_SHOWN,
  shownFiles,
  type Model,
  type Msg,
  type ShownFile,
} from './diff.js'
import { changeName } from './file-names.js'
import type { Line } from './patch.js'
import { whyView } from '../why/view-why.js'

export interface Props {
  readonly model: Model
  readonly split: boolean
  readonly send: Send<Msg>
  readonly commentsOn?: (path: string) => LineComments
  readonly viewed?: {
    readonly has: (file: FileChange) => boolean
    readonly toggle: (file: FileChange) => void
  }
}

const noteOn = (file: FileChange | null): string | null => {
  if (!file || file.folded) return 'This change is too large to show here. Read it with git diff.'
  if (file.binary) return 'A binary file.'
  if (file.additions + file.deletions > 0) return null
  const isWholeFile = file.status === 'added' || file.status === 'deleted'
  return isWholeFile ? 'An empty file.' : 'Its content is the same.'
}

const modeOf = ({ patch }: FileChange): View => {
  const mode = /^old mode \d+\nnew mode (\d+)/m.exec(patch.slice(0, 10_000))?.[1]
  if (!mode) return nothing
  return html`<span class="badge">${mode === '100755' ? 'now' : 'no longer'} executable</span>`
}

const diffLines = lazyView(() => import('./diff-lines.js'))

const lineWhy = ({ model: { why, taskId }, send }: Props, file: FileChange): LineNotes => {
  const questionOn = ({ newNumber, oldNumber }: Line): Msg & { type: 'AskedWhy' } =>
    newNumber === null
      ? { type: 'AskedWhy', side: 'old', path: file.oldPath ?? file.path, line: oldNumber ?? 0 }
      : { type: 'AskedWhy', side: 'new', path: file.path, line: newNumber }
  const wholeFile =
    file.status === 'deleted'
      ? nothing
      : html`<a href=${filePath(`task:${taskId}`, file.path)}>Every line of this file</a>`
  return {
    choose: (line) => send(questionOn(line)),
    under: (shown) => {
      const { path, line, side } = questionOn(shown)
      const isAsked =
        why?.question.path === path && why.question.line === line && why.question.side === side
      return isAsked ? whyView(why.answer, () => send(questionOn(shown)), wholeFile) : nothing
    },
  }
}

const fileBody = (props: Props, listed: FileChange, count: number): View => {
  const { model, split, send } = props
  const { path, folded } = listed
  return remoteView(folded ? (model.largeFiles.get(path) ?? loading) : loaded(listed), (file) => {
    const note = noteOn(file)
    if (note || !file) return html`<p class="file-note">${note}</p>`
    const comments = props.commentsOn?.(path) ?? null
    const showMore = (): void => send({ type: 'ChoseLines', path, count: count * 2 })
    const lines = {
      path,
      patch: file.patch,
      split,
      maxLines: count,
      showMore,
      comments,
      why: lineWhy(props, file),
    }
    return html`${guard([file.patch, split, count, comments?.version, model.why], () => diffLines(lines))}`
  })
}

const fileView = (props: Props, { file, at, count }: ShownFile): View => {
  const [open, { viewed }] = [count > 0, props]
  const toggle = (): void =>
    props.send({ type: 'ChoseLines', path: file.path, count: open ? 0 : LINES_SHOWN })
  const summary = html`<code class="grow">${changeName(file)}</code>
    ${file.folded ? html`<span class="badge attention">large</span>` : nothing} ${modeOf(file)}
    ${file.status === 'modified' ? nothing : html`<span class="badge">${file.status}</span>`}${file.binary ? html`<span class="badge">binary</span>` : lineCounts(file)}`
  return html`<div class="card file" data-path=${file.path}>
    <div class="file-head">
      ${foldRow(summary, open, toggle, fileId(props.model, at))}
      ${viewed ? checkbox('Viewed', viewed.has(file), () => viewed.toggle(file)) : nothing}
    </div>
    ${open ? fileBody(props, file, count) : nothing}
  </div>`
}

export const diffView = (props: Props, empty: string): View =>
  remoteView(props.model.files, (files) => {
    if (files.length === 0) return html`<p class="empty">${empty}</p>`
    const shown = shownFiles(props.model, props.viewed?.has)
    const [first, last] = [shown[0]?.at ?? 0, (shown.at(-1)?.at ?? 0) + 1]
    const go = (label: string, at: number): View =>
      button(label, () => props.send({ type: 'WentToFile', at }), { disabled: !files[at] })
    const pager = html`<div class="row">
      <span class="hint grow">${first + 1} to ${last} of ${plural(files.length, 'file')}</span
      >${go('Previous files', first - FILES_PER_PAGE)} ${go('Next files', last)}
    </div>`
    const pathOf = ({ file }: ShownFile): string => file.path
    return html`${repeat(shown, pathOf, (it) => fileView(props, it))}
    ${files.length > FILES_PER_PAGE ? pager : nothing}`
  })
