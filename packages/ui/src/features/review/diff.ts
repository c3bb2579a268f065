// A list of changed files, and which of them are open.
import type { FileChange } from '@baton/shared'
import { plural } from '@baton/shared/internal'
import { html, nothing } from 'lit'
import { guard } from 'lit/directives/guard.js'
import { repeat } from 'lit/directives/repeat.js'
import { button, foldRow, lazyView, remoteView } from '../../controls/index.js'
import {
  call,
  fromResult,
  isReply,
  loaded,
  loading,
  mapRemote,
  successOf,
  valueOf,
} from '../../core/index.js'
import type { Cmd, Remote, RuntimeMsg, Send, Update, View } from '../../core/index.js'
import type { LineComments } from './diff-lines.js'

const FILES_PER_PAGE = 50
const LINES_SHOWN = 1000

/** Files open by themselves while their patches add up to less than this. */
const OPEN_CHARS = 60_000

export interface Model {
  readonly taskId: string
  readonly handoffIndex: number | null
  /** True to show what a merge would change on the base branch, in place of the task's own work. */
  readonly unmerged: boolean
  readonly files: Remote<readonly FileChange[]>
  /** The id of the task's files as they are shown. */
  readonly tree: string | null
  /** The list leaves out large patches (`folded`). These are the ones that were loaded by path. */
  readonly largeFiles: ReadonlyMap<string, Remote<FileChange | null>>
  /** How many lines to show of each file that the user has opened or closed. 0 is closed. */
  readonly lines: ReadonlyMap<string, number>
  /** The index of the first file on the current page. */
  readonly pageStart: number
}

export type Msg =
  | { readonly type: 'ChoseLines'; readonly path: string; readonly count: number }
  | { readonly type: 'WentToFile'; readonly at: number }

export const init = (taskId: string, handoffIndex: number | null = null): Model => ({
  taskId,
  handoffIndex,
  unmerged: false,
  files: loading,
  tree: null,
  largeFiles: new Map(),
  lines: new Map(),
  pageStart: 0,
})

export const load = ({ taskId: id, handoffIndex, unmerged }: Model, path?: string): Cmd => {
  const query = { handoffIndex: handoffIndex ?? undefined, unmerged: unmerged || undefined, path }
  return call('diff', { params: { id }, query })
}

const fileId = ({ taskId }: Model, at: number): string => `file-${taskId}-${at}`

interface ShownFile {
  readonly file: FileChange
  /** Its index in the whole list. */
  readonly at: number
  /** How many of its lines to show. */
  readonly count: number
}

export const shownFiles = (model: Model): readonly ShownFile[] => {
  const all = valueOf(model.files) ?? []
  const start = model.pageStart < all.length ? model.pageStart : 0
  let room = OPEN_CHARS
  return all.slice(start, start + FILES_PER_PAGE).map((file, offset) => {
    const fits = !file.folded && file.patch.length <= room
    if (fits) room -= file.patch.length
    const count = model.lines.get(file.path) ?? (fits ? LINES_SHOWN : 0)
    return { file, at: start + offset, count }
  })
}

const withLines = (model: Model, path: string, count: number): Update<Model> => {
  const isFolded = valueOf(model.files)?.some((file) => file.path === path && file.folded)
  return [
    { ...model, lines: new Map(model.lines).set(path, count) },
    isFolded && count > 0 && !model.lines.get(path) ? [load(model, path)] : [],
  ]
}

export const update = (model: Model, msg: Msg): Update<Model> => {
  if (msg.type === 'ChoseLines') return withLines(model, msg.path, msg.count)
  const file = valueOf(model.files)?.[msg.at]
  const moved = { ...model, pageStart: msg.at - (msg.at % FILES_PER_PAGE) }
  const focus: Cmd = { type: 'Focus', id: fileId(model, msg.at) }
  if (!file || file.folded) return [moved, [focus]]
  const [next, cmds] = withLines(moved, file.path, model.lines.get(file.path) || LINES_SHOWN)
  return [next, [...cmds, focus]]
}

export const receive = (model: Model, msg: RuntimeMsg): Update<Model> => {
  if (!isReply(msg, 'diff') || msg.request.params.id !== model.taskId) return [model, []]
  const { handoffIndex = null, unmerged = false, path } = msg.request.query ?? {}
  if (handoffIndex !== model.handoffIndex || unmerged !== model.unmerged) return [model, []]
  const files = mapRemote(fromResult(msg.result), (diff) => diff.files)
  if (path !== undefined) {
    const file = mapRemote(files, ([first]) => first ?? null)
    return [{ ...model, largeFiles: new Map(model.largeFiles).set(path, file) }, []]
  }
  const openAndLarge = (valueOf(files) ?? []).filter((it) => it.folded && model.lines.get(it.path))
  const tree = successOf(msg, 'diff')?.tree ?? null
  return [{ ...model, files, tree }, openAndLarge.map((file) => load(model, file.path))]
}

export interface Props {
  readonly model: Model
  readonly split: boolean
  readonly send: Send<Msg>
  readonly commentsOn?: (path: string) => LineComments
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
  const isWholeFile = file.status === 'added' || file.status === 'deleted'
  return isWholeFile ? 'An empty file.' : 'Its content is the same.'
}

const modeOf = ({ patch }: FileChange): View => {
  const mode = /^old mode \d+\nnew mode (\d+)/m.exec(patch.slice(0, 10_000))?.[1]
  if (!mode) return nothing
  return html`<span class="badge">${mode === '100755' ? 'now' : 'no longer'} executable</span>`
}

const diffLines = lazyView(() => import('./diff-lines.js'))

const fileBody = (props: Props, listed: FileChange, count: number): View => {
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

const fileView = (props: Props, { file, at, count }: ShownFile): View => {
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

export const view = (props: Props, empty: string): View =>
  remoteView(props.model.files, (files) => {
    if (files.length === 0) return html`<p class="empty">${empty}</p>`
    const shown = shownFiles(props.model)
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
