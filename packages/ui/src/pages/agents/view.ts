import type { AgentInfo, ProgramInfo } from '@baton/shared'
import { clip } from '@baton/shared/internal'
import { html, nothing, type TemplateResult } from 'lit'
import { failureOf } from '../../app/action.js'
import type { Send } from '../../app/messages.js'
import type { Context } from '../../app/model.js'
import { valueOf } from '../../app/remote.js'
import { actionButton } from '../../views/action-button.js'
import { failure, remoteView } from '../../views/controls.js'
import { origin, repoChoice, skippedFiles } from '../../views/catalog.js'
import { icon } from '../../views/icons.js'
import type { Msg } from './messages.js'
import type { Model } from './model.js'
import { agentForm, settingsForm, type Scene } from './view-forms.js'

const DESCRIPTION_CHARS = 240

const deleteQuestion = ({ model, send }: Scene, path: string): TemplateResult =>
  html`<p>Delete the file <code>${path}</code>?</p>
    <div class="row">
      ${actionButton(model, { label: 'Delete the file', route: 'deleteAgent', look: 'danger', onClick: () => send({ type: 'ConfirmedDelete' }) })}
      <button @click=${() => send({ type: 'ClickedDelete', name: null })}>Keep it</button>
    </div>
    ${failure(failureOf(model, 'deleteAgent'))}`

const agentRow = (scene: Scene, agent: AgentInfo): TemplateResult => {
  const { name, path } = agent
  const action = (label: string, msg: Msg): TemplateResult =>
    html`<button
      class="quiet"
      aria-label="${label} ${name}"
      ?disabled=${scene.model.draft !== null}
      @click=${() => scene.send(msg)}
    >
      ${label}
    </button>`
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
    ${origin(agent)}
    ${agent.notes.map((note) => html`<p class="hint">${icon('alert')} ${note}</p>`)}
    ${path && scene.model.deleting === name ? deleteQuestion(scene, path) : nothing}
  </li>`
}

const programRow = ({ label, path, install }: ProgramInfo): TemplateResult =>
  html`<li>
    <div class="row">
      <h3>${label}</h3>
      <span class="badge ${path ? 'good' : ''}"
        >${icon(path ? 'check' : 'circle')} ${path ? 'Found' : 'Not found'}</span
      >
    </div>
    <code class="muted">${path ?? install}</code>
  </li>`

export const agentsView = (model: Model, context: Context, send: Send<Msg>): TemplateResult => {
  const scene = { model, send, programs: valueOf(context.server)?.programs ?? [] }
  return html`<div class="page-head">
      <h1>Agents</h1>
      <div class="row end">
        ${model.draft ? nothing : repoChoice(context, model.repo, (repo) => send({ type: 'ChoseRepo', repo }))}
        <button ?disabled=${model.draft !== null} @click=${() => send({ type: 'ClickedNew' })}>
          ${icon('plus')} New agent
        </button>
      </div>
    </div>
    <div class="agents-body">
      <div class="stack">
        ${model.draft ? agentForm(scene, model.draft) : nothing}
        ${remoteView(
          model.catalog,
          ({ items, skipped }) =>
            html`<section class="card stack" aria-label="Agents">
                <h2 class="visually-hidden">All agents</h2>
                <ul class="entries">
                  ${items.map((agent) => agentRow(scene, agent))}
                </ul>
              </section>
              ${skippedFiles(skipped)}`,
        )}
      </div>
      <div class="stack">
        <section class="card stack" aria-label="Programs">
          <h2>Programs</h2>
          <ul class="entries">
            ${scene.programs.map(programRow)}
          </ul>
        </section>
        ${remoteView(model.settings, (draft) => settingsForm(scene, draft))}
      </div>
    </div>`
}
