// The Changes tab.
import { changesPath, isReply, valueOf } from '../../core/index.js'
import type { Handlers, MsgOf, RuntimeMsg, Update } from '../../core/index.js'
import { initTask } from '../tasks/live-task.js'
import { taskPage } from '../tasks/page.js'
import * as Comments from './update-comments.js'
import * as Diff from './update-diff.js'
import * as Merge from './update-merge.js'

/** An agent can write a file without any event, so the diff of an active task is polled. */
const POLL_MS = 2000
const LAYOUT_KEY = 'baton.diff'

export interface Model extends Comments.Model, Merge.Model {
  readonly diff: Diff.Model
  readonly fetching: boolean
  /** Whether the files may have changed since the diff was last requested. */
  readonly outdated: boolean
  readonly requestedAtMs: number
  readonly split: boolean
}

export const init = (id: string, handoffIndex: number | null): Model => ({
  ...initTask(id),
  ...Comments.init,
  ...Merge.init,
  diff: Diff.init(id, handoffIndex),
  fetching: false,
  outdated: false,
  requestedAtMs: 0,
  split: false,
})

export const keepDrafts = ({ id, diff, commitMessage }: Model): Model => ({
  ...init(id, diff.handoffIndex),
  commitMessage,
})

const withDiff = (model: Model, [diff, cmds]: Update<Diff.Model>): Update<Model> => [
  { ...model, diff },
  cmds,
]

const handlers = {
  UsedDiff: (model, { msg }: { msg: Diff.Msg }) => withDiff(model, Diff.update(model.diff, msg)),
  ChoseScope: (model, { handoffIndex }: { handoffIndex: number | null }) => [
    model,
    [{ type: 'Navigate', path: changesPath(model.id, handoffIndex) }],
  ],
  ChoseLayout: (_, { split }: { split: boolean }) => [
    { split },
    [{ type: 'WriteStorage', key: LAYOUT_KEY, text: split ? 'split' : '' }],
  ],
} satisfies Handlers<Model>

export type Msg = MsgOf<typeof handlers> | Comments.Msg | Merge.Msg

const poll = (model: Model, nowMs: number): Update<Model> => {
  const mayHaveChanged = model.outdated || valueOf(model.task)?.status.type === 'active'
  if (!mayHaveChanged || model.fetching || nowMs - model.requestedAtMs < POLL_MS) return [model, []]
  return [
    { ...model, fetching: true, outdated: false, requestedAtMs: nowMs },
    [Diff.load(model.diff)],
  ]
}

const receiveDiff = (model: Model, msg: RuntimeMsg): Update<Model> => {
  if (msg.type === 'Connected')
    return [
      { ...model, fetching: true },
      [Diff.load(model.diff), { type: 'ReadStorage', key: LAYOUT_KEY }],
    ]
  if (msg.type === 'Streamed') return [{ ...model, outdated: true }, []]
  if (msg.type === 'Ticked') return poll(model, msg.nowMs)
  if (msg.type === 'StorageRead' && msg.key === LAYOUT_KEY)
    return [{ ...model, split: msg.text === 'split' }, []]
  const isList = isReply(msg, 'diff') && msg.request.query?.path === undefined
  return withDiff(isList ? { ...model, fetching: false } : model, Diff.receive(model.diff, msg))
}

export const { update, receive } = taskPage<Model>([
  { handlers, receive: receiveDiff },
  Comments,
  Merge,
])
