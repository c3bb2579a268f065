import type { WorkflowInfo } from '@baton/shared'
import { html, nothing } from 'lit'
import { copyButton, remoteView, skippedFiles, sourceHint } from '../../controls/index.js'
import type { Context, View, ViewProps } from '../../core/index.js'
import { repoSelect } from '../repositories/repository.js'
import { graphView } from './graph.js'
import type { Model, Msg } from './update-catalog.js'

const compiled = ({ name, markdown }: WorkflowInfo, context: Context): View =>
  markdown === null
    ? nothing
    : html`<div>
        <div class="row">
          <h3 class="grow">Compiled for Claude Code</h3>
          ${copyButton(context, 'the Markdown', name, markdown)}
        </div>
        <pre tabindex="0">${markdown}</pre>
      </div>`

const card = (workflow: WorkflowInfo, context: Context): View =>
  html`<section class="card stack" aria-label=${workflow.name}>
    <div>
      <h2>${workflow.name}</h2>
      <p>${workflow.description}</p>
      ${sourceHint(workflow)}
    </div>
    ${graphView(workflow.graph)} ${compiled(workflow, context)}
  </section>`

export const view = ({ model, context, send }: ViewProps<Model, Msg>): View =>
  html`<div class="page-head">
      <h1>Workflows</h1>
      ${repoSelect(context, model.repo, (repo) => send({ type: 'ChoseRepo', repo }))}
    </div>
    <div class="stack workflows">
      <p class="hint">
        To run one, choose it for a <a href="/new">new task</a>. To add one, put a TypeScript or TSX
        file in <code>.baton/workflows</code>. A dashed edge has a condition.
      </p>
      ${remoteView(model.catalog, ({ items, skipped }) => html`${items.map((it) => card(it, context))} ${skippedFiles(skipped)}`)}
    </div>`
