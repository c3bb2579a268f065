// A list of changed files, and which of them are open.
import type { FileChange } from '@baton/shared'
import { call, fromResult, isReply, loading, mapRemote, valueOf } from '../../core/index.js'
import type { Cmd, Remote, RuntimeMsg, Update } from '../../core/index.js'

export const FILES_PER_PAGE = 50

export const LINES_SHOWN = 1000

/** Files open by themselves while their patches add up to less than this. */
const OPEN_CHARS = 60_000

export interface Model {
  readonly taskId: string
  readonly handoffIndex: number | null
  readonly files: Remote<readonly FileChange[]>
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
  files: loading,
  largeFiles: new Map(),
  lines: new Map(),
  pageStart: 0,
})

export const load = ({ taskId: id, handoffIndex }: Model, path?: string): Cmd =>
  call('diff', { params: { id }, query: { handoffIndex: handoffIndex ?? undefined, path } })

export const fileId = ({ taskId }: Model, at: number): string => `file-${taskId}-${at}`

export interface ShownFile {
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
  const [next, cmds] =
    file && !file.folded
      ? withLines(moved, file.path, model.lines.get(file.path) || LINES_SHOWN)
      : [moved, []]
  return [next, [...cmds, { type: 'Focus', id: fileId(model, msg.at) }]]
}

export const receive = (model: Model, msg: RuntimeMsg): Update<Model> => {
  if (!isReply(msg, 'diff') || msg.request.params.id !== model.taskId) return [model, []]
  const { handoffIndex = null, path } = msg.request.query ?? {}
  if (handoffIndex !== model.handoffIndex) return [model, []]
  const files = mapRemote(fromResult(msg.result), (diff) => diff.files)
  if (path !== undefined) {
    const file = mapRemote(files, ([first]) => first ?? null)
    return [{ ...model, largeFiles: new Map(model.largeFiles).set(path, file) }, []]
  }
  const openAndLarge = (valueOf(files) ?? []).filter((it) => it.folded && model.lines.get(it.path))
  return [{ ...model, files }, openAndLarge.map((file) => load(model, file.path))]
}
