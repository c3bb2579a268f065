// A list of changed files, and which of them are open.
import type { FileChange } from '@baton/shared'
import { call, type Cmd, type ReplyTo, type Update } from '../../app/commands.js'
import { fromResult, loading, mapRemote, valueOf, type Remote } from '../../app/remote.js'

export const FILES_AT_ONCE = 50
export const LINES_AT_ONCE = 1000
/** Files open by themselves while their patches add up to less than this. */
const OPEN_CHARS = 60_000

export interface Model {
  readonly taskId: string
  readonly handoffIndex: number | null
  readonly files: Remote<readonly FileChange[]>
  /** Folded files whose patches were asked for. */
  readonly whole: ReadonlyMap<string, Remote<FileChange | null>>
  /** How many lines the user wants of a file, where they have chosen. 0 closes it. */
  readonly lines: ReadonlyMap<string, number>
  /** Where the files that are drawn begin. */
  readonly from: number
}

export type Msg =
  | { readonly type: 'ChoseLines'; readonly path: string; readonly count: number }
  | { readonly type: 'WentToFile'; readonly at: number }

export const init = (taskId: string, handoffIndex: number | null = null): Model => ({
  ...{ taskId, handoffIndex, files: loading, whole: new Map(), lines: new Map(), from: 0 },
})

export const load = ({ taskId: id, handoffIndex }: Model, path?: string): Cmd =>
  call('diff', { params: { id }, query: { handoffIndex: handoffIndex ?? undefined, path } })

export const fileId = ({ taskId }: Model, at: number): string => `file-${taskId}-${at}`

/** The files that are drawn, each with its place in the list and the number of its lines to show. */
export const shownOf = (
  model: Model,
): readonly { file: FileChange; at: number; count: number }[] => {
  const all = valueOf(model.files) ?? []
  const from = model.from < all.length ? model.from : 0
  let left = OPEN_CHARS
  return all.slice(from, from + FILES_AT_ONCE).map((file, offset) => {
    const fits = !file.folded && file.patch.length <= left
    if (fits) left -= file.patch.length
    return {
      file,
      at: from + offset,
      count: model.lines.get(file.path) ?? (fits ? LINES_AT_ONCE : 0),
    }
  })
}

export const isFor = (model: Model, { request }: ReplyTo<'diff'>): boolean =>
  request.params.id === model.taskId && (request.query?.handoffIndex ?? null) === model.handoffIndex

export const onReply = (model: Model, reply: ReplyTo<'diff'>): Update<Model> => {
  if (!isFor(model, reply)) return [model, []]
  const files = mapRemote(fromResult(reply.result), (diff) => diff.files)
  const path = reply.request.query?.path
  if (path !== undefined)
    return [
      {
        ...model,
        whole: new Map(model.whole).set(
          path,
          mapRemote(files, ([file]) => file ?? null),
        ),
      },
      [],
    ]
  const stale = (valueOf(files) ?? []).filter(({ path, folded }) => folded && model.lines.get(path))
  return [{ ...model, files }, stale.map((file) => load(model, file.path))]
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
  const moved = { ...model, from: msg.at - (msg.at % FILES_AT_ONCE) }
  const [next, cmds] =
    file && !file.folded
      ? withLines(moved, file.path, model.lines.get(file.path) || LINES_AT_ONCE)
      : [moved, []]
  return [next, [...cmds, { type: 'Focus', id: fileId(model, msg.at) }]]
}
