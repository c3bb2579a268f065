import { plural, totalsOf } from '@baton/shared/internal'
import { html, nothing, type TemplateResult } from 'lit'
import { guard } from 'lit/directives/guard.js'
import { failureOf } from '../../app/action.js'
import type { Send } from '../../app/messages.js'
import type { Context } from '../../app/model.js'
import { valueOf } from '../../app/remote.js'
import { counts, diffView, type Scene as DiffScene } from '../../parts/diff/view.js'
import { actionButton } from '../../views/action-button.js'
import { failure, remoteView, select, textArea, type View } from '../../views/controls.js'
import { icon } from '../../views/icons.js'
import { statusBadge } from '../../views/status.js'
import { handoffChoices, taskTitle } from '../../views/task-tabs.js'
import { commentOn, isSamePlace, placeOf, written, type Comment } from './comments.js'
import type { Msg } from './messages.js'
import type { Model } from './model.js'
import { commentId } from './update.js'
import { mergeView, type Scene } from './view-merge.js'
import { treeView } from './view-tree.js'

const removeButton = ({ send }: Scene, comment: Comment): TemplateResult =>
  html`<button
    class="quiet"
    aria-label="Remove the comment on ${placeOf(comment)}"
    @click=${() => send({ type: 'RemovedComment', comment })}
  >
    ${icon('close')}
  </button>`

const remarksOn =
  (scene: Scene): DiffScene['remarks'] =>
  (path) => {
    const { model, send } = scene
    const own = model.comments.flatMap((comment, at) =>
      comment.path === path ? { comment, at } : [],
    )
    return {
      version: JSON.stringify(own),
      choose: (line) => send({ type: 'ChoseLine', comment: commentOn(path, line) }),
      under: (line) => {
        const found = own.find(({ comment }) => isSamePlace(comment, commentOn(path, line)))
        if (!found) return nothing
        const { comment, at } = found
        const onInput = (text: string): void =>
          send({ type: 'TypedComment', comment: { ...comment, text } })
        return html`<div class="row">
          ${textArea({ id: commentId(at), label: `Your comment on ${placeOf(comment)}`, rows: 2, value: comment.text, onInput })}
          ${removeButton(scene, comment)}
        </div>`
      },
    }
  }

const commentsView = (scene: Scene): View => {
  const { model, task, send } = scene
  const comments = written(model.comments)
  const label = `Send ${plural(comments.length, 'comment')}`
  return html`<section class="card stack" aria-label="Comments">
    <h2>Comments</h2>
    ${
      comments.length === 0
        ? html`<p class="hint">Choose a line's number to comment on it.</p>`
        : html`<ul class="entries">
              ${comments.map(
                (it) =>
                  html`<li>
                    <div class="row">
                      <code class="grow">${placeOf(it)}</code>${removeButton(scene, it)}
                    </div>
                    <p class="plain hint">${it.text}</p>
                  </li>`,
              )}
            </ul>
            <div class="row">
              ${actionButton(model, { label, route: 'sendMessage', onClick: () => send({ type: 'ClickedSend' }) })}
            </div>`
    }
    ${task.queuedMessages.length > 0 ? html`<p class="hint">${icon('clock')} A message is held for the agent's next turn.</p>` : nothing}
    ${failure(failureOf(model, 'sendMessage'))}
  </section>`
}

const page = (scene: Scene): TemplateResult => {
  const { model, task, send } = scene
  const files = valueOf(model.diff.files) ?? []
  const scope = {
    label: 'Show',
    value: String(model.diff.handoffIndex ?? ''),
    onInput: (text: string) =>
      send({ type: 'ChoseScope', handoffIndex: text === '' ? null : Number(text) }),
  }
  const layout = (label: string, split: boolean): TemplateResult =>
    html`<button
      class="quiet"
      aria-pressed=${model.split === split}
      @click=${() => send({ type: 'ChoseLayout', split })}
    >
      ${label}
    </button>`
  const diff: DiffScene = {
    model: model.diff,
    split: model.split,
    send: (msg) => send({ type: 'Diff', msg }),
    remarks: remarksOn(scene),
  }
  return html`<header class="task-head">
      <div class="page-head">${taskTitle(task, 'Changes')}</div>
      <div class="meta diff-bar">
        <span role="status">${statusBadge(task)}</span>
        ${select(scope, [{ value: '', text: 'The whole task' }, ...handoffChoices(task)])}
        <span>${plural(files.length, 'file')} ${counts(totalsOf(files))}</span>
        <span class="row tight push"
          >${layout('Unified', false)} ${layout('Side by side', true)}</span
        >
      </div>
    </header>
    <div class="changes-body">
      <div class="stack changes-side">
        ${guard([files], () => (files.length > 0 ? treeView(files, (at) => diff.send({ type: 'WentToFile', at })) : nothing))}
        ${commentsView(scene)} ${mergeView(scene)}
      </div>
      <section class="stack" aria-label="Diff">
        ${diffView(diff, 'No file has changed. Edits show here as the agents make them.')}
      </section>
    </div>`
}

export const changesView = (model: Model, context: Context, send: Send<Msg>): TemplateResult =>
  html`${remoteView(model.task, (task) => page({ model, task, context, send }))}`
