import type { FileChange } from '@baton/shared'
import { clip, decodeJson, fenced, list, struct, withDefault } from '@baton/shared/internal'
import * as t from 'io-ts'
import { call, hasSucceeded, isReply, startAction } from '../../core/index.js'
import type { Handlers, Receiver, Update } from '../../core/index.js'
import type { TaskModel } from '../tasks/live-task.js'
import { parsePatch, type Line } from './patch.js'

const CODE_CHARS = 1000
const REVIEW_OPENING = 'I have reviewed the changes. Address each of these comments.'

const Comment = struct({
  path: t.string,
  line: t.number,
  removed: t.boolean,
  code: t.string,
  text: t.string,
  /** Its line is no longer in the task's diff. */
  outdated: withDefault(t.boolean, false),
})
export type Comment = t.TypeOf<typeof Comment>

export const commentOn = (path: string, { newNumber, oldNumber, text }: Line): Comment => ({
  path,
  line: newNumber ?? oldNumber ?? 0,
  removed: newNumber === null,
  code: clip(text, CODE_CHARS),
  text: '',
  outdated: false,
})

/** The code must match too, so that a comment never stands under another line's code. */
export const isSameLine = (a: Comment, b: Comment): boolean =>
  a.path === b.path && a.line === b.line && a.removed === b.removed && a.code === b.code

export const locationOf = ({ path, line, removed }: Comment): string =>
  `${path}, ${removed ? 'removed line' : 'line'} ${line}`

export const nonEmpty = (comments: readonly Comment[]): readonly Comment[] =>
  comments.filter(({ text }) => text.trim() !== '')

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

const quote = (comment: Comment): string =>
  `## ${locationOf(comment)}${comment.outdated ? ', which has changed since' : ''}\n\n${fenced('', comment.code)}\n\n${comment.text.trim()}`

const reviewMessage = (comments: readonly Comment[]): string =>
  [REVIEW_OPENING, ...nonEmpty(comments).map(quote)].join('\n\n')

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
    if (action?.type === 'pending' || nonEmpty(comments).length === 0) return [model, []]
    // With `when`, the comments are never taken as the answer to an open question.
    const body = { text: reviewMessage(comments), when: 'after_turn' } as const
    return startAction(
      { ...model, sentComments: comments },
      call('sendMessage', { params: { id }, body }),
    )
  },
} satisfies Handlers<Model>

/** Moves a comment to the nearest line that has its code, and that no other comment has. */
const followLine = (
  files: readonly FileChange[],
  taken: readonly Comment[],
  comment: Comment,
): Comment => {
  const file = files.find(({ path, oldPath }) => [path, oldPath].includes(comment.path))
  if (file?.folded) return comment
  const distance = ({ line }: Comment): number => Math.abs(line - comment.line)
  const [nearest] = parsePatch(file?.patch ?? '')
    .flatMap(({ lines }) => lines.map((line) => commentOn(file?.path ?? '', line)))
    .filter(({ code, removed }) => code === comment.code && removed === comment.removed)
    .filter((place) => !taken.some((other) => isSameLine(other, place)))
    .sort((a, b) => distance(a) - distance(b))
  return nearest ? { ...nearest, text: comment.text } : { ...comment, outdated: true }
}

const followLines = (model: Model, files: readonly FileChange[]): Update<Partial<Model>> => {
  const moved = model.comments.reduce<readonly Comment[]>(
    (done, it) => [...done, followLine(files, done, it)],
    [],
  )
  return JSON.stringify(moved) === JSON.stringify(model.comments) ? [{}, []] : store(model, moved)
}

export const receive: Receiver<Model> = (model, msg) => {
  if (msg.type === 'Arrived') return [model, [{ type: 'ReadStorage', key: storageKey(model) }]]
  if (msg.type === 'StorageRead' && msg.key === storageKey(model))
    return [{ comments: parseComments(msg.text) }, []]
  if (isReply(msg, 'diff') && msg.result._tag === 'Right') {
    const { handoffIndex, path, since } = msg.request.query ?? {}
    const isWhole = handoffIndex === undefined && path === undefined && since === undefined
    return isWhole ? followLines(model, msg.result.right.files) : [{}, []]
  }
  const isDelivered =
    isReply(msg, 'sendMessage') &&
    hasSucceeded(model, msg, 'sendMessage') &&
    msg.request.body.text === reviewMessage(model.sentComments)
  if (!isDelivered) return [model, []]
  const wasSent = ({ text, code }: Comment): boolean =>
    model.sentComments.some((it) => it.text === text && it.code === code)
  return store(
    { ...model, sentComments: [] },
    model.comments.filter((it) => !wasSent(it)),
  )
}
