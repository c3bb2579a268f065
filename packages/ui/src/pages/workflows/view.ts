import type { WorkflowInfo } from '@baton/shared'
import { html, nothing, type TemplateResult } from 'lit'
import type { Send } from '../../app/messages.js'
import type { Context } from '../../app/model.js'
import '../../elements/workflow-graph.js'
import { origin, repoChoice, skippedFiles } from '../../views/catalog.js'
import { copyButton, remoteView, type View } from '../../views/controls.js'
import type { Model, Msg } from './update.js'

const compiled = (
  { name: key, markdown: text }: WorkflowInfo,
  { copied }: Context,
  send: Send<Msg>,
): View =>
  text === null
    ? nothing
    : html`<div>
        <div class="row">
          <h3 class="grow">Compiled for Claude Code</h3>
          ${copyButton('the Markdown', copied === key, () => send({ type: 'ClickedCopy', key, text }))}
        </div>
        <pre tabindex="0">${text}</pre>
      </div>`

const card = (workflow: WorkflowInfo, context: Context, send: Send<Msg>): TemplateResult =>
  html`<section class="card stack" aria-label=${workflow.name}>
    <div>
      <h2>${workflow.name}</h2>
      <p>${workflow.description}</p>
      ${origin(workflow)}
    </div>
    <workflow-graph .graph=${workflow.graph}></workflow-graph>
    ${compiled(workflow, context, send)}
  </section>`

export const workflowsView = (model: Model, context: Context, send: Send<Msg>): TemplateResult =>
  html`<div class="page-head">
      <h1>Workflows</h1>
      ${repoChoice(context, model.repo, (repo) => send({ type: 'ChoseRepo', repo }))}
    </div>
    <div class="stack workflows">
      <p class="hint">
        To run one, <a href="/new">create a task</a> and choose it beside Start. To add one, put a
        TypeScript or TSX file in <code>.baton/workflows</code>. A dashed edge has a condition.
      </p>
      ${remoteView(model.catalog, ({ items, skipped }) => html`${items.map((it) => card(it, context, send))} ${skippedFiles(skipped)}`)}
    </div>`
