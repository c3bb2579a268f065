import type { KeptTask } from '@baton/shared/internal'
import { html, nothing } from 'lit'
import { actionButton, actionFailure, ago, folderName, remoteView } from '../../controls/index.js'
import type { MsgOf, View, ViewProps } from '../../core/index.js'
import type { handlers, Model } from './update-kept.js'

type Props = ViewProps<Model, MsgOf<typeof handlers>>

const card = (
  { model, context, send }: Props,
  { taskId, ref, title, repo, deletedAt }: KeptTask,
): View => {
  const own = { action: model.restoring === taskId ? model.action : null }
  const branch = model.restored.find((it) => it.ref === ref)?.branch
  const restore = {
    label: 'Restore',
    route: 'restoreKept',
    msg: { type: 'ClickedRestore', taskId },
  } as const
  return html`<li class="card stack">
    <div class="row">
      <div class="grow">
        <h2>
          ${title ?? `Task ${taskId.slice(0, 8)}`}${ref.endsWith('/kept') ? '' : ' (parallel work)'}
        </h2>
        <span class="meta"
          ><span title=${repo}>${folderName(repo)}</span
          ><span>${ago(deletedAt, context.nowMs)}</span></span
        >
      </div>
      ${actionButton({ model: own, send }, restore)}
    </div>
    ${branch ? html`<p class="good-text" role="status">The files are on the branch <code>${branch}</code>.</p>` : nothing}
    ${actionFailure(own)}
  </li>`
}

export const view = (props: Props): View =>
  html`<div class="narrow stack">
    <h1>Deleted tasks</h1>
    <p class="hint">
      git keeps the files of a deleted task. Restore makes a new branch of them in its repository.
    </p>
    ${remoteView(
      props.model.kept,
      ({ items, skipped }) =>
        html`${skipped.map(({ reason }) => html`<p class="note warning">${reason}</p>`)}
        ${
          items.length === 0
            ? html`<p class="empty">No deleted task has kept files.</p>`
            : html`<ul class="stack">
                ${items.map((it) => card(props, it))}
              </ul>`
        }`,
    )}
  </div>`
