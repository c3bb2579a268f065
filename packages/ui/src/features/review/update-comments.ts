import { decodeJson, fenced, list } from '@baton/shared/internal'
import { call, hasSucceeded, startAction } from '../../core/index.js'
import type { Handlers, MsgOf, RuntimeMsg, Update } from '../../core/index.js'
import type { TaskModel } from '../tasks/live-task.js'
import { Comment, isSameLine, locationOf, nonEmpty } from './comments.js'

export interface Model extends TaskModel {
  readonly comments: readonly Comment[]
  /** The comments in the pending message. One that is edited meanwhile stays as a draft. */
  readonly sentComments: readonly Comment[]
}

export const init = { comments: [], sentComments: [] }

export const commentId = (at: number): string => `comment-${at}`

const storageKey = ({ id }: Model): string => `baton.comments.${id}`

const serializeComments = (comments: readonly Comment[]): string =>
  nonEmpty(comments).length > 0 ? JSON.stringify(nonEmpty(comments)) : ''

const parseComments = (text: string): readonly Comment[] => {
  const read = decodeJson(list(Comment), text)
  return read._tag === 'Right' ? read.right : []
}

const reviewMessage = (comments: readonly Comment[]): string =>
  [
    'I have reviewed the changes. Address each of these comments.',
    ...nonEmpty(comments).map(
      (it) => `## ${locationOf(it)}\n\n${fenced('', it.code)}\n\n${it.text.trim()}`,
    ),
  ].join('\n\n')

const store = (model: Model, comments: readonly Comment[]): Update<Model> => [
  { ...model, comments },
  [{ type: 'WriteStorage', key: storageKey(model), text: serializeComments(comments) }],
]

/** Focuses the line's comment, adding it if it is new. Other blank comments are dropped. */
const openComment = (model: Model, { comment }: { comment: Comment }): Update<Model> => {
  const kept = nonEmpty(model.comments)
  const comments = kept.some((it) => isSameLine(it, comment)) ? kept : [...kept, comment]
  const id = commentId(comments.findIndex((it) => isSameLine(it, comment)))
  return [{ ...model, comments }, [{ type: 'Focus', id }]]
}

export const handlers = {
  ChoseLine: openComment,
  TypedComment: (model, { comment }: { comment: Comment }) => {
    const edited = model.comments.map((it) => (isSameLine(it, comment) ? comment : it))
    return store(model, edited)
  },
  RemovedComment: (model, { comment }: { comment: Comment }) => {
    const others = model.comments.filter((it) => !isSameLine(it, comment))
    return store(model, others)
  },
  ClickedSend: (model) => {
    const { id, comments, action } = model
    if (action?.type === 'pending') return [model, []]
    const send = call('sendMessage', { params: { id }, body: { text: reviewMessage(comments) } })
    return startAction({ ...model, sentComments: comments }, send)
  },
} satisfies Handlers<Model>

export type Msg = MsgOf<typeof handlers>

export const receive = (model: Model, msg: RuntimeMsg): Update<Model> => {
  if (msg.type === 'Connected') return [model, [{ type: 'ReadStorage', key: storageKey(model) }]]
  if (msg.type === 'StorageRead' && msg.key === storageKey(model))
    return [{ ...model, comments: parseComments(msg.text) }, []]
  if (!hasSucceeded(model, msg, 'sendMessage')) return [model, []]
  const unsent = model.comments.filter((it) => !model.sentComments.includes(it))
  return store(model, unsent)
}
