import type { Permission, PermissionDecision, Task } from '@baton/shared'
import { html } from 'lit'
import { actionButton, actionCard, textInput } from '../../controls/index.js'
import { call, startAction } from '../../core/index.js'
import type { Handlers, HasAction, MsgOf, View, ViewProps } from '../../core/index.js'

export const init = { denyReason: '' }

export type Model = HasAction & Readonly<typeof init>

export const handlers = {
  TypedDenyReason: (_, { text }: { text: string }) => [{ denyReason: text }, []],
  Decided: (model, msg: { permissionId: string; decision: PermissionDecision }, { id }) => {
    const { permissionId, decision } = msg
    const body = { decision, reason: (decision === 'deny' && model.denyReason.trim()) || null }
    return startAction(model, call('decidePermission', { params: { id, permissionId }, body }))
  },
} satisfies Handlers<Model, Task>

export const view = (props: ViewProps<Model, MsgOf<typeof handlers>>, asked: Permission): View => {
  const { permissionId, agentName, tool, detail } = asked
  const onInput = (text: string): void => props.send({ type: 'TypedDenyReason', text })
  const deny = { type: 'Decided', permissionId, decision: 'deny' } as const
  const choice = (label: string, decision: PermissionDecision, look?: 'primary' | 'danger'): View =>
    actionButton(props, { label, look, route: 'decidePermission', msg: { ...deny, decision } })
  const body = html`<pre tabindex="0">${detail}</pre>
    ${textInput({ label: 'Reason, if you deny', value: props.model.denyReason, onInput })}
    <div class="row">
      ${choice('Allow once', 'once', 'primary')} ${choice('Allow for this task', 'task')}
      ${choice('Deny', 'deny', 'danger')}
    </div>`
  return actionCard(props, { title: `${agentName} wants to use ${tool}`, msg: deny }, body)
}
