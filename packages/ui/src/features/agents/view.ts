import type { AgentInfo, ProgramInfo } from '@baton/shared'
import { clip } from '@baton/shared/internal'
import { html, nothing } from 'lit'
import { badge, button, icon, skippedFiles, sourceHint } from '../../controls/index.js'
import { actionButton, actionFailure, remoteView } from '../../controls/feedback.js'
import { valueOf, type Context, type View, type ViewProps } from '../../core/index.js'
import { repoSelect } from '../repositories/view.js'
import type { Model, Msg } from './update.js'
import { agentForm } from './view-form.js'

type Props = ViewProps<Model, Msg>

const DESCRIPTION_CHARS = 240

const deleteQuestion = ({ model, send }: Props, path: string): View =>
  html`<p>Delete the file <code>${path}</code>?</p>
    <div class="row">
      ${actionButton(model, { label: 'Delete the file', route: 'deleteAgent', look: 'danger', onClick: () => send({ type: 'ConfirmedDelete' }) })}
      ${button('Keep it', () => send({ type: 'ClickedDelete', name: null }))}
    </div>
    ${actionFailure(model, 'deleteAgent')}`

const agentRow = (props: Props, agent: AgentInfo): View => {
  const { name, path } = agent
  const disabled = props.model.draft !== null
  const action = (label: string, msg: Msg): View =>
    button(label, () => props.send(msg), { look: 'quiet', name: `${label} ${name}`, disabled })
  return html`<li>
    <div class="row">
      <h3>${name}</h3>
      <span class="badge ${agent.available ? '' : 'attention'}"
        >${agent.provider}${agent.available ? '' : ', not found'}</span
      >
      <span class="row tight push">
        ${action('Edit', { type: 'ClickedEdit', agent })}
        ${action('Duplicate', { type: 'ClickedDuplicate', agent })}
        ${path ? action('Delete', { type: 'ClickedDelete', name }) : nothing}
      </span>
    </div>
    <p>${clip(agent.description, DESCRIPTION_CHARS)}</p>
    ${sourceHint(agent)}
    ${agent.notes.map((note) => html`<p class="hint">${icon('alert')} ${note}</p>`)}
    ${path && props.model.deleting === name ? deleteQuestion(props, path) : nothing}
  </li>`
}

const programRow = ({ label, path, install }: ProgramInfo): View =>
  html`<li>
    <div class="row">
      <h3>${label}</h3>
      ${badge(path ? ['Found', 'check', 'good'] : ['Not found', 'circle', 'neutral'])}
    </div>
    <code class="muted">${path ?? install}</code>
  </li>`

export const agentButtons = ({ model, context, send }: Props): View =>
  html`${model.draft ? nothing : repoSelect(context, model.repo, (repo) => send({ type: 'ChoseRepo', repo }))}
  ${button('New agent', () => send({ type: 'ClickedNew' }), { icon: 'plus', disabled: model.draft !== null })}`

export const agentList = (props: Props): View =>
  html`${props.model.draft ? agentForm(props, props.model.draft) : nothing}
  ${remoteView(
    props.model.catalog,
    ({ items, skipped }) =>
      html`<section class="card stack" aria-label="Agents">
          <h2 class="visually-hidden">All agents</h2>
          <ul class="entries">
            ${items.map((agent) => agentRow(props, agent))}
          </ul>
        </section>
        ${skippedFiles(skipped)}`,
  )}`

export const programList = ({ server }: Context): View =>
  html`<section class="card stack" aria-label="Programs">
    <h2>Programs</h2>
    <ul class="entries">
      ${valueOf(server)?.programs.map(programRow)}
    </ul>
  </section>`
