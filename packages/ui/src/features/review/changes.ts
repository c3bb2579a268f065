// The Changes panel: which diff it shows, and what the user has seen of it.
import type { FileChange, Task } from '@baton/shared'
import { fingerprint, nullable } from '@baton/shared/internal'
import * as t from 'io-ts'
import { changesPath, hasSucceeded, isReply, valueOf } from '../../core/index.js'
import type { Handlers, Receiver, Update } from '../../core/index.js'
import { shows, type Model as Layout } from '../tasks/layout.js'
import { loadTask } from '../tasks/live-task.js'
import * as Diff from './diff.js'

/** An agent can write a file without any event, so the diff of an active task is polled. */
const POLL_MS = 2000
const SPLIT_KEY = 'baton.diff'

export interface Model extends Layout {
  readonly diff: Diff.Model
  /** Whether the panel showed at the last message. */
  readonly showsDiff: boolean
  /** Null until the user has chosen between the task's work and what a merge would change. */
  readonly choseUnmerged: boolean | null
  readonly isFetchingDiff: boolean
  /** Whether the files may have changed since the diff was last requested. */
  readonly outdated: boolean
  readonly requestedAtMs: number
  readonly split: boolean
  /** For each path that was marked as viewed, the `versionOf` the file then. */
  readonly viewed: Readonly<Record<string, string>>
  /** The files that showed when the user last left the panel, or wrote to the agent beside it. */
  readonly lastLook: string | null
  readonly onlyNew: boolean
}

export const init = {
  showsDiff: false,
  choseUnmerged: null,
  isFetchingDiff: false,
  outdated: false,
  requestedAtMs: 0,
  split: false,
  viewed: {},
  lastLook: null,
  onlyNew: false,
}

export const keptFields = { viewed: t.record(t.string, t.string), lastLook: nullable(t.string) }

/** git's name for the file's new content. A patch that was left out has none, so any change counts. */
const versionOf = ({ diff }: Model, { patch, folded }: FileChange): string =>
  folded ? `${diff.tree}` : (/^index \w+\.\.(\w+)/m.exec(patch)?.[1] ?? fingerprint(patch))

export const isViewed = (model: Model, file: FileChange): boolean =>
  Object.hasOwn(model.viewed, file.path) && model.viewed[file.path] === versionOf(model, file)

export const handlers = {
  ChoseUnmerged: (_, { unmerged }: { unmerged: boolean }) => [
    { choseUnmerged: unmerged, onlyNew: false },
    [],
  ],
  ToggledOnlyNew: ({ onlyNew }) => [{ onlyNew: !onlyNew }, []],
  ToggledViewed: (model, { file }: { file: FileChange }) => {
    const { [file.path]: _, ...others } = model.viewed
    const viewed = isViewed(model, file)
      ? others
      : { ...others, [file.path]: versionOf(model, file) }
    const lines = new Map([...model.diff.lines].filter(([path]) => path !== file.path))
    return [{ viewed, diff: { ...model.diff, lines } }, []]
  },
  UsedDiff: (model, { msg }: { msg: Diff.Msg }) => {
    const [diff, cmds] = Diff.update(model.diff, msg)
    return [{ diff }, cmds]
  },
  ChoseScope: ({ id }, { handoffIndex }: { handoffIndex: number | null }) => [
    {},
    [{ type: 'Navigate', path: changesPath(id, handoffIndex) }],
  ],
  ChoseLayout: (_, { split }: { split: boolean }) => [
    { split },
    [{ type: 'WriteStorage', key: SPLIT_KEY, text: split ? 'split' : '' }],
  ],
} satisfies Handlers<Model>

const fetchDiff = (diff: Diff.Model): Update<Partial<Model>> => [
  { diff, isFetchingDiff: true, outdated: false },
  [Diff.load(diff)],
]

const poll = (model: Model, nowMs: number): Update<Partial<Model>> => {
  const mayHaveChanged = model.outdated || valueOf(model.task)?.status.type === 'active'
  if (!mayHaveChanged || model.isFetchingDiff || nowMs - model.requestedAtMs < POLL_MS)
    return [{}, []]
  const [change, cmds] = fetchDiff(model.diff)
  return [{ ...change, requestedAtMs: nowMs }, cmds]
}

const looked = ({ diff, lastLook }: Model): Partial<Model> => ({
  lastLook: (diff.handoffIndex === null && diff.tree) || lastLook,
})

export const receive: Receiver<Model> = (model, msg) => {
  if (msg.type === 'Arrived') return [{}, [{ type: 'ReadStorage', key: SPLIT_KEY }]]
  if (msg.type === 'StorageRead' && msg.key === SPLIT_KEY)
    return [{ split: msg.text === 'split' }, []]
  if (isReply(msg, 'why')) return [{ diff: Diff.receive(model.diff, msg)[0] }, []]
  if (isReply(msg, 'diff')) {
    const [diff, cmds] = Diff.receive(model.diff, msg)
    // The files have been edited, so the task may no longer be merged.
    const wasEdited = model.diff.tree !== null && diff.tree !== model.diff.tree
    const reload = wasEdited && !valueOf(model.task)?.busy ? [loadTask(model.id)] : []
    const isFetchingDiff = model.isFetchingDiff && msg.request.query?.path !== undefined
    return [{ diff, isFetchingDiff }, [...cmds, ...reload]]
  }
  if (!model.showsDiff) return [{}, []]
  if (msg.type === 'Connected') return fetchDiff(model.diff)
  if (msg.type === 'Streamed') return [{ outdated: true }, []]
  if (msg.type === 'Ticked') return poll(model, msg.nowMs)
  if (hasSucceeded(model, msg, 'sendMessage')) return [looked(model), []]
  const isRefused =
    msg.type === 'Replied' && msg.result._tag === 'Left' && msg.result.left.reason === 'changed'
  if (!isRefused) return [{}, []]
  const [change, cmds] = fetchDiff({ ...model.diff, tree: null })
  return [change, [...cmds, loadTask(model.id)]]
}

/** After an earlier merge, the task's work and what the next merge would change can differ widely. */
const needsPreview = (task: Task): boolean => task.merged !== null && task.unmerged

/** Loads the diff that the address and the user's choices call for. */
export const sync = (model: Model, task: Task): Update<Partial<Model>> => {
  const { diff, showsDiff, choseUnmerged, onlyNew, lastLook } = model
  if (!shows(model, 'changes')) return [showsDiff ? { ...looked(model), showsDiff: false } : {}, []]
  const handoffIndex = model.place?.handoffIndex ?? null
  const since = handoffIndex === null && onlyNew ? lastLook : null
  const unmerged = handoffIndex === null && !since && (choseUnmerged ?? needsPreview(task))
  const isSame =
    handoffIndex === diff.handoffIndex && since === diff.since && unmerged === diff.unmerged
  if (isSame && showsDiff) return [{}, []]
  const [change, cmds] = fetchDiff(
    isSame ? diff : { ...Diff.init(task.id, handoffIndex), since, unmerged },
  )
  return [{ ...change, showsDiff: true }, cmds]
}
