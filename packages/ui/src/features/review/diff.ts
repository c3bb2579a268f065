// A list of changed files, and which of them are open.
import type { FileChange } from '@baton/shared'
import {
  call,
  fromResult,
  isReply,
  loading,
  mapRemote,
  successOf,
  valueOf,
} from '../../core/index.js'
import type { Cmd, Remote, RuntimeMsg, Update } from '../../core/index.js'
import { ask, withAnswer, type LineWhy, type Question } from '../why/line-why.js'

export const FILES_PER_PAGE = 50
export const LINES_SHOWN = 1000

/** Files open by themselves while their patches add up to less than this. */
const OPEN_CHARS = 60_000

export interface Model {
  readonly taskId: string
  readonly handoffIndex: number | null
  /** True to show what a merge would change on the base branch, in place of the task's own work. */
  readonly unmerged: boolean
  /** The `tree` of an earlier look, to show only what has changed since. */
  readonly since: string | null
  readonly files: Remote<readonly FileChange[]>
  /** The id of the task's files as they are shown. */
  readonly tree: string | null
  /** The list leaves out large patches (`folded`). These are the ones that were loaded by path. */
  readonly largeFiles: ReadonlyMap<string, Remote<FileChange | null>>
  /** How many lines to show of each file that the user has opened or closed. 0 is closed. */
  readonly lines: ReadonlyMap<string, number>
  /** The index of the first file on the current page. */
  readonly pageStart: number
  readonly why: LineWhy
}

export type Msg =
  | { readonly type: 'ChoseLines'; readonly path: string; readonly count: number }
  | { readonly type: 'WentToFile'; readonly at: number }
  | ({ readonly type: 'AskedWhy' } & Pick<Question, 'path' | 'line' | 'side'>)

export const init = (taskId: string, handoffIndex: number | null = null): Model => ({
  taskId,
  handoffIndex,
  unmerged: false,
  since: null,
  files: loading,
  tree: null,
  largeFiles: new Map(),
  lines: new Map(),
  pageStart: 0,
  why: null,
})

const scopeOf = ({ handoffIndex, unmerged, since }: Model): Partial<Question> => ({
  handoffIndex: handoffIndex ?? undefined,
  unmerged: unmerged || undefined,
  ...(since && { since }),
})

export const load = (model: Model, path?: string): Cmd =>
  call('diff', { params: { id: model.taskId }, query: { ...scopeOf(model), path } })

export const fileId = ({ taskId }: Model, at: number): string => `file-${taskId}-${at}`

export interface ShownFile {
  readonly file: FileChange
  /** Its index in the whole list. */
  readonly at: number
  /** How many of its lines to show. */
  readonly count: number
}

/** A file that was viewed is closed until the user opens it. */
export const shownFiles = (
  model: Model,
  isViewed?: (file: FileChange) => boolean,
): readonly ShownFile[] => {
  const all = valueOf(model.files) ?? []
  const start = model.pageStart < all.length ? model.pageStart : 0
  let room = OPEN_CHARS
  return all.slice(start, start + FILES_PER_PAGE).map((file, offset) => {
    const fits = !file.folded && file.patch.length <= room && !isViewed?.(file)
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
  if (msg.type === 'AskedWhy') {
    const { path, line, side } = msg
    const [why, cmds] = ask(model.why, {
      taskId: model.taskId,
      ...scopeOf(model),
      path,
      line,
      side,
    })
    return [{ ...model, why }, cmds]
  }
  const file = valueOf(model.files)?.[msg.at]
  const moved = { ...model, pageStart: msg.at - (msg.at % FILES_PER_PAGE) }
  const focus: Cmd = { type: 'Focus', id: fileId(model, msg.at) }
  if (!file || file.folded) return [moved, [focus]]
  const [next, cmds] = withLines(moved, file.path, model.lines.get(file.path) || LINES_SHOWN)
  return [next, [...cmds, focus]]
}

export const receive = (model: Model, msg: RuntimeMsg): Update<Model> => {
  if (isReply(msg, 'why')) return [{ ...model, why: withAnswer(model.why, msg) }, []]
  if (!isReply(msg, 'diff') || msg.request.params.id !== model.taskId) return [model, []]
  const { handoffIndex = null, unmerged = false, since = null, path } = msg.request.query ?? {}
  if (handoffIndex !== model.handoffIndex || unmerged !== model.unmerged || since !== model.since)
    return [model, []]
  const files = mapRemote(fromResult(msg.result), (diff) => diff.files)
  if (path !== undefined) {
    const file = mapRemote(files, ([first]) => first ?? null)
    return [{ ...model, largeFiles: new Map(model.largeFiles).set(path, file) }, []]
  }
  const openAndLarge = (valueOf(files) ?? []).filter((it) => it.folded && model.lines.get(it.path))
  const tree = successOf(msg, 'diff')?.tree ?? null
  // In other files, the line of that number may be another.
  const why = tree === model.tree ? model.why : null
  return [{ ...model, files, tree, why }, openAndLarge.map((file) => load(model, file.path))]
}
