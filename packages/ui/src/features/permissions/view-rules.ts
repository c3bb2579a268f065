import type { Rule } from '@baton/shared'
import { plural, revealHidden } from '@baton/shared/internal'
import { html } from 'lit'
import { actionFailure, ago, folderName, remoteView } from '../../controls/index.js'
import { taskPath, type MsgOf, type View, type ViewProps } from '../../core/index.js'
import type { handlers, Model } from './update-rules.js'

type Props = ViewProps<Model, MsgOf<typeof handlers>>

const row = ({ context, send }: Props, { id, rule, repo, taskId, uses, createdAt }: Rule): View => {
  // The next rule moves under the pointer, so the second half of a double click does nothing.
  const remove = ({ detail: clicks }: MouseEvent): void =>
    void (clicks <= 1 && send({ type: 'ClickedRemove', id }))
  return html`<li class="card row">
    <div class="grow">
      <code>${revealHidden(rule)}</code>
      <div class="meta">
        <span title=${repo}
          >${taskId ? html`<a href=${taskPath(taskId)}>One task</a> in` : 'All of'}
          ${folderName(repo)}</span
        >
        <span>Used ${plural(uses, 'time')}</span><span>Added ${ago(createdAt, context.nowMs)}</span>
      </div>
    </div>
    <button type="button" aria-label="Remove ${rule}" @click=${remove}>Remove</button>
  </li>`
}

export const view = (props: Props): View =>
  html`<div class="narrow stack">
    <h1>Rules</h1>
    <p class="hint">
      What agents may do without asking. You add a rule when you answer a prompt, or allow a host.
    </p>
    ${actionFailure(props.model)}
    ${remoteView(props.model.rules, ({ items }) =>
      items.length === 0
        ? html`<p class="empty">There is no rule yet.</p>`
        : html`<ul class="stack">
            ${items.map((it) => row(props, it))}
          </ul>`,
    )}
  </div>`
