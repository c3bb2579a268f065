// The Changes tab.
import { changesPath } from '../../core/paths.js'
import { valueOf } from '../../core/remote.js'
import { embed, isReply, type RuntimeMsg, type Update } from '../../core/update.js'
import { initTask, receiveForTask } from '../tasks/live-task.js'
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

export type Msg =
  | { readonly type: 'Diff'; readonly msg: Diff.Msg }
  | { readonly type: 'Comments'; readonly msg: Comments.Msg }
  | { readonly type: 'Merge'; readonly msg: Merge.Msg }
  | { readonly type: 'ChoseScope'; readonly handoffIndex: number | null }
  | { readonly type: 'ChoseLayout'; readonly split: boolean }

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

export const update = (model: Model, msg: Msg): Update<Model> => {
  switch (msg.type) {
    case 'Diff':
      return withDiff(model, Diff.update(model.diff, msg.msg))
    case 'Comments':
      return embed(model, Comments.update(model, msg.msg))
    case 'Merge':
      return embed(model, Merge.update(model, msg.msg))
    case 'ChoseScope':
      return [model, [{ type: 'Navigate', path: changesPath(model.id, msg.handoffIndex) }]]
    case 'ChoseLayout': {
      const text = msg.split ? 'split' : ''
      return [{ ...model, split: msg.split }, [{ type: 'WriteStorage', key: LAYOUT_KEY, text }]]
    }
  }
}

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

export const receive = (model: Model, msg: RuntimeMsg): Update<Model> =>
  receiveForTask(model, msg, [receiveDiff, Comments.receive, Merge.receive])
