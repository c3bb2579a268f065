import { plural } from '@baton/shared/internal'
import { html, nothing } from 'lit'
import { actionButton, actionFailure, button, icon, textArea } from '../../controls/index.js'
import type { TaskProps, View } from '../../core/index.js'
import { commentOn, isSameLine, locationOf, nonEmpty, type Comment } from './comments.js'
import { commentId, type Model, type Msg } from './update-comments.js'
import type { DiffProps } from './view-diff.js'

type Props = TaskProps<Model, Msg>

const removeButton = ({ send }: Props, comment: Comment): View => {
  const remove = (): void => send({ type: 'RemovedComment', comment })
  const name = `Remove the comment on ${locationOf(comment)}`
  return button('', remove, { look: 'quiet', icon: 'close', name })
}

export const lineComments =
  (props: Props): DiffProps['commentsOn'] =>
  (path) => {
    const { model, send } = props
    const own = model.comments.flatMap((comment, at) =>
      comment.path === path ? { comment, at } : [],
    )
    return {
      version: JSON.stringify(own),
      choose: (line) => send({ type: 'ChoseLine', comment: commentOn(path, line) }),
      under: (line) => {
        const found = own.find(({ comment }) => isSameLine(comment, commentOn(path, line)))
        if (!found) return nothing
        const { comment, at } = found
        const onInput = (text: string): void =>
          send({ type: 'TypedComment', comment: { ...comment, text } })
        return html`<div class="row">
          ${textArea({ id: commentId(at), label: `Your comment on ${locationOf(comment)}`, rows: 2, value: comment.text, onInput })}
          ${removeButton(props, comment)}
        </div>`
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

export const commentsView = (props: Props): View => {
  const { model, task, send } = props
  const comments = nonEmpty(model.comments)
  const label = `Send ${plural(comments.length, 'comment')}`
  return html`<section class="card stack" aria-label="Comments">
    <h2>Comments</h2>
    ${
      comments.length === 0
        ? html`<p class="hint">Choose a line's number to comment on it.</p>`
        : html`<ul class="entries">
              ${comments.map((it) => commentRow(props, it))}
            </ul>
            <div class="row">
              ${actionButton(model, { label, route: 'sendMessage', onClick: () => send({ type: 'ClickedSend' }) })}
            </div>`
    }
    ${task.queuedMessages.length > 0 ? html`<p class="hint">${icon('clock')} A message is held for the agent's next turn.</p>` : nothing}
    ${actionFailure(model, 'sendMessage')}
  </section>`
}
