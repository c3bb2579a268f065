import type { Permission, PermissionDecision } from '@baton/shared'
import { html } from 'lit'
import { actionButton, actionCard, textInput } from '../../controls/index.js'
import type { View, ViewProps } from '../../core/index.js'
import type { Model, Msg } from './update.js'

export const permissionCard = (
  { model, send }: ViewProps<Model, Msg>,
  { permissionId, agentName, tool, detail }: Permission,
): View => {
  const decide = (decision: PermissionDecision) => () =>
    send({ type: 'Decided', permissionId, decision })
  const button = (label: string, onClick: () => void, look?: 'primary' | 'danger'): View =>
    actionButton(model, { label, look, route: 'decidePermission', onClick })
  return actionCard(
    model,
    { title: `${agentName} wants to use ${tool}`, onSubmit: decide('deny') },
    html`<pre tabindex="0">${detail}</pre>
      ${textInput({ label: 'Reason, if you deny', value: model.denyReason, onInput: (text) => send({ type: 'TypedDenyReason', text }) })}
      <div class="row">
        ${button('Allow once', decide('once'), 'primary')}
        ${button('Allow for this task', decide('task'))} ${button('Deny', decide('deny'), 'danger')}
      </div>`,
  )
}
