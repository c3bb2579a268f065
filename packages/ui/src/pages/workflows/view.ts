import type { WorkflowInfo } from '@baton/shared'
import { html, type TemplateResult } from 'lit'
import type { Send } from '../../app/messages.js'
import type { Context } from '../../app/model.js'
import '../../elements/workflow-graph.js'
import { origin, repoChoice, skippedFiles } from '../../views/catalog.js'
import { remoteView } from '../../views/controls.js'
import type { Model, Msg } from './update.js'

const card = (workflow: WorkflowInfo): TemplateResult =>
  html`<section class="card stack" aria-label=${workflow.name}>
    <div>
      <h2>${workflow.name}</h2>
      <p>${workflow.description}</p>
      ${origin(workflow)}
    </div>
    <workflow-graph .graph=${workflow.graph}></workflow-graph>
  </section>`

export const workflowsView = (model: Model, context: Context, send: Send<Msg>): TemplateResult =>
  html`<div class="page-head">
      <h1>Workflows</h1>
      ${repoChoice(context, model.repo, (repo) => send({ type: 'ChoseRepo', repo }))}
    </div>
    <div class="stack workflows">
      <p class="hint">
        To run one, <a href="/new">create a task</a> and choose it beside Start. To add one, put a
        TypeScript file in <code>.baton/workflows</code>. A dashed edge has a condition.
      </p>
      ${remoteView(model.catalog, ({ items, skipped }) => html`${items.map(card)} ${skippedFiles(skipped)}`)}
    </div>`
