import { hasSucceeded, startAction } from '../../core/action.js'
import { call, type RuntimeMsg, type Update } from '../../core/update.js'
import type { TaskModel } from '../tasks/live-task.js'
import {
  isSameLine,
  nonEmpty,
  parseComments,
  reviewMessage,
  serializeComments,
} from './comments.js'
import type { Comment } from './comments.js'

export interface Model extends TaskModel {
  readonly comments: readonly Comment[]
  /** The comments in the pending message. One that is edited meanwhile stays as a draft. */
  readonly sentComments: readonly Comment[]
}

export type Msg =
  | { readonly type: 'ChoseLine' | 'TypedComment' | 'RemovedComment'; readonly comment: Comment }
  | { readonly type: 'ClickedSend' }

export const init = { comments: [], sentComments: [] }

export const commentId = (at: number): string => `comment-${at}`

const storageKey = ({ id }: Model): string => `baton.comments.${id}`

const store = (model: Model, comments: readonly Comment[]): Update<Model> => [
  { ...model, comments },
  [{ type: 'WriteStorage', key: storageKey(model), text: serializeComments(comments) }],
]

/** Focuses the line's comment, adding it if it is new. Other blank comments are dropped. */
const openComment = (model: Model, comment: Comment): Update<Model> => {
  const kept = nonEmpty(model.comments)
  const comments = kept.some((it) => isSameLine(it, comment)) ? kept : [...kept, comment]
  const id = commentId(comments.findIndex((it) => isSameLine(it, comment)))
  return [{ ...model, comments }, [{ type: 'Focus', id }]]
}

export const update = (model: Model, msg: Msg): Update<Model> => {
  const { id, comments } = model
  switch (msg.type) {
    case 'ChoseLine':
      return openComment(model, msg.comment)
    case 'TypedComment': {
      const edited = comments.map((it) => (isSameLine(it, msg.comment) ? msg.comment : it))
      return store(model, edited)
    }
    case 'RemovedComment': {
      const others = comments.filter((it) => !isSameLine(it, msg.comment))
      return store(model, others)
    }
    case 'ClickedSend': {
      if (model.action?.type === 'pending') return [model, []]
      const send = call('sendMessage', { params: { id }, body: { text: reviewMessage(comments) } })
      return startAction({ ...model, sentComments: comments }, send)
    }
  }
}

export const receive = (model: Model, msg: RuntimeMsg): Update<Model> => {
  if (msg.type === 'Connected') return [model, [{ type: 'ReadStorage', key: storageKey(model) }]]
  if (msg.type === 'StorageRead' && msg.key === storageKey(model))
    return [{ ...model, comments: parseComments(msg.text) }, []]
  if (!hasSucceeded(model, msg, 'sendMessage')) return [model, []]
  const unsent = model.comments.filter((it) => !model.sentComments.includes(it))
  return store(model, unsent)
}
