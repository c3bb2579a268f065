import { clip, decodeJson, fenced, list, plural, struct } from '@baton/shared/internal'
import * as t from 'io-ts'
import { html, nothing } from 'lit'
import { actionButton, actionFailure, button, icon, textArea } from '../../controls/index.js'
import { call, hasSucceeded, startAction } from '../../core/index.js'
import type { Handlers, MsgOf, Receiver, TaskProps, Update, View } from '../../core/index.js'
import type { TaskModel } from '../tasks/live-task.js'
import type { LineComments } from './diff-lines.js'
import type { Line } from './patch.js'

const CODE_CHARS = 1000
const REVIEW_OPENING = 'I have reviewed the changes. Address each of these comments.'

const Comment = struct({
  path: t.string,
  line: t.number,
  removed: t.boolean,
  code: t.string,
  text: t.string,
})
type Comment = t.TypeOf<typeof Comment>

const commentOn = (path: string, { newNumber, oldNumber, text }: Line): Comment => ({
  path,
  line: newNumber ?? oldNumber ?? 0,
  removed: newNumber === null,
  code: clip(text, CODE_CHARS),
  text: '',
})

/** The code must match too, so that a comment never moves to another line when the file changes. */
const isSameLine = (a: Comment, b: Comment): boolean =>
  a.path === b.path && a.line === b.line && a.removed === b.removed && a.code === b.code

const locationOf = ({ path, line, removed }: Comment): string =>
  `${path}, ${removed ? 'removed line' : 'line'} ${line}`

const nonEmpty = (comments: readonly Comment[]): readonly Comment[] =>
  comments.filter(({ text }) => text.trim() !== '')

export interface Model extends TaskModel {
  readonly comments: readonly Comment[]
  /** The comments in the pending message. One that is edited meanwhile stays as a draft. */
  readonly sentComments: readonly Comment[]
}

export const init = { comments: [], sentComments: [] }

const commentId = (at: number): string => `comment-${at}`

const storageKey = ({ id }: Model): string => `baton.comments.${id}`

const serializeComments = (comments: readonly Comment[]): string =>
  nonEmpty(comments).length > 0 ? JSON.stringify(nonEmpty(comments)) : ''

const parseComments = (text: string): readonly Comment[] => {
  const read = decodeJson(list(Comment), text)
  return read._tag === 'Right' ? read.right : []
}

const quote = (comment: Comment): string =>
  `## ${locationOf(comment)}\n\n${fenced('', comment.code)}\n\n${comment.text.trim()}`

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
    if (action?.type === 'pending') return [model, []]
    const send = call('sendMessage', { params: { id }, body: { text: reviewMessage(comments) } })
    return startAction({ ...model, sentComments: comments }, send)
  },
} satisfies Handlers<Model>

export const receive: Receiver<Model> = (model, msg) => {
  if (msg.type === 'Connected') return [model, [{ type: 'ReadStorage', key: storageKey(model) }]]
  if (msg.type === 'StorageRead' && msg.key === storageKey(model))
    return [{ comments: parseComments(msg.text) }, []]
  if (!hasSucceeded(model, msg, 'sendMessage')) return [model, []]
  const unsent = model.comments.filter((it) => !model.sentComments.includes(it))
  return store(model, unsent)
}

type Props = TaskProps<Model, MsgOf<typeof handlers>>

const removeButton = ({ send }: Props, comment: Comment): View => {
  const remove = (): void => send({ type: 'RemovedComment', comment })
  const name = `Remove the comment on ${locationOf(comment)}`
  return button('', remove, { look: 'quiet', icon: 'close', name })
}

const commentEditor = (props: Props, comment: Comment): View => {
  const id = commentId(props.model.comments.indexOf(comment))
  const onInput = (text: string): void =>
    props.send({ type: 'TypedComment', comment: { ...comment, text } })
  return html`<div class="row">
    ${textArea({ id, label: `Your comment on ${locationOf(comment)}`, rows: 2, value: comment.text, onInput })}
    ${removeButton(props, comment)}
  </div>`
}

export const lineComments = (props: Props, path: string): LineComments => {
  const { comments } = props.model
  const own = comments.filter((comment) => comment.path === path)
  return {
    version: JSON.stringify(own.map((comment) => [comments.indexOf(comment), comment])),
    choose: (line) => props.send({ type: 'ChoseLine', comment: commentOn(path, line) }),
    under: (line) => {
      const found = own.find((comment) => isSameLine(comment, commentOn(path, line)))
      return found ? commentEditor(props, found) : nothing
    },
  }
}

const commentRow = (props: Props, comment: Comment): View =>
  html`<li>
    <div class="row">
      <code class="grow">${locationOf(comment)}</code>${removeButton(props, comment)}
    </div>
    <p class="plain hint">${comment.text}</p>
  </li>`

export const view = (props: Props): View => {
  const { model, task } = props
  const comments = nonEmpty(model.comments)
  const label = `Send ${plural(comments.length, 'comment')}`
  const commentList = html`<ul class="entries">
      ${comments.map((it) => commentRow(props, it))}
    </ul>
    <div class="row">
      ${actionButton(props, { label, route: 'sendMessage', msg: { type: 'ClickedSend' } })}
    </div>`
  return html`<section class="card stack" aria-label="Comments">
    <h2>Comments</h2>
    ${comments.length > 0 ? commentList : html`<p class="hint">Choose a line's number to comment on it.</p>`}
    ${task.queuedMessages.length > 0 ? html`<p class="hint">${icon('clock')} A message is held for the agent's next turn.</p>` : nothing}
    ${actionFailure(model, 'sendMessage')}
  </section>`
}
