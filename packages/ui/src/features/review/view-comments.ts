import { plural } from '@baton/shared/internal'
import { html, nothing } from 'lit'
import { actionButton, actionFailure, button, textArea } from '../../controls/index.js'
import type { MsgOf, TaskProps, View } from '../../core/index.js'
import type { LineComments } from './diff-lines.js'
import {
  commentId,
  commentOn,
  isSameLine,
  locationOf,
  nonEmpty,
  type Comment,
  type handlers,
  type Model,
} from './comments.js'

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
  return html`<div class="row comment">
    ${textArea({ id, label: `Your comment on ${locationOf(comment)}`, rows: 2, value: comment.text, onInput })}
    ${removeButton(props, comment)}
  </div>`
}

export const lineComments = (props: Props, path: string): LineComments => {
  const { comments } = props.model
  const own = comments.filter((comment) => comment.path === path && !comment.outdated)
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
  comment.outdated
    ? html`<li>
        <p class="row">
          <span class="badge attention">Outdated</span
          ><code class="grow one-line">${comment.code}</code>
        </p>
        ${commentEditor(props, comment)}
      </li>`
    : html`<li class="comment-row">
        <code>${locationOf(comment)}</code
        ><span class="hint grow one-line">${comment.text}</span>${removeButton(props, comment)}
      </li>`

/** An outdated comment has no line to stand under, so it is edited here. */
export const commentsView = (props: Props): View => {
  const [{ comments }, { talkingTo, workflow, defaultAgent }] = [props.model, props.task]
  const listed = comments.filter((it) => it.outdated || nonEmpty([it]).length > 0)
  if (listed.length === 0) return nothing
  const label = `Send ${plural(nonEmpty(comments).length, 'comment')}`
  return html`<section class="stack comments" aria-label="Comments">
    <ul>
      ${listed.map((it) => commentRow(props, it))}
    </ul>
    <div class="row">
      ${actionButton(props, { label, route: 'sendMessage', look: 'primary', msg: { type: 'ClickedSend' } })}
      <span class="hint">To ${talkingTo?.agentName ?? workflow?.name ?? defaultAgent}</span>
    </div>
    ${props.model.sentComments.length > 0 ? actionFailure(props.model, 'sendMessage') : nothing}
  </section>`
}
