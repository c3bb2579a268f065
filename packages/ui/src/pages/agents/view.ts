import { html } from 'lit'
import { remoteView } from '../../controls/feedback.js'
import type { View, ViewProps } from '../../core/view.js'
import type * as Agents from '../../features/agents/update.js'
import { agentButtons, agentList, programList } from '../../features/agents/view.js'
import type * as Settings from '../../features/settings/update.js'
import { settingsForm } from '../../features/settings/view.js'
import type { Model, Msg } from './update.js'

export const agentsView = (props: ViewProps<Model, Msg>): View => {
  const { model, context, send } = props
  const agents = { ...props, send: (msg: Agents.Msg) => send({ type: 'Agents', msg }) }
  const settings = { ...props, send: (msg: Settings.Msg) => send({ type: 'Settings', msg }) }
  return html`<div class="page-head">
      <h1>Agents</h1>
      <div class="row end">${agentButtons(agents)}</div>
    </div>
    <div class="agents-body columns">
      <div class="stack">${agentList(agents)}</div>
      <div class="stack">
        ${programList(context)} ${remoteView(model.settings, (it) => settingsForm(settings, it))}
      </div>
    </div>`
}
