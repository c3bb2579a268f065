import { html } from 'lit'
import { remoteView } from '../../controls/index.js'
import type { View, ViewProps } from '../../core/index.js'
import { agentButtons, agentList, programList } from '../../features/agents/view.js'
import { settingsForm } from '../../features/settings/view.js'
import type { Model, Msg } from './update.js'

export const view = (props: ViewProps<Model, Msg>): View =>
  html`<div class="page-head">
      <h1>Agents</h1>
      <div class="row end">${agentButtons(props)}</div>
    </div>
    <div class="agents-body columns">
      <div class="stack">${agentList(props)}</div>
      <div class="stack">
        ${programList(props.context)}
        ${remoteView(props.model.settings, (it) => settingsForm(props, it))}
      </div>
    </div>`
