import type { SearchHit } from '@baton/shared'
import { html, nothing } from 'lit'
import { ago, button, folderName, remoteView, textInput } from '../../controls/index.js'
import type { ReplyTo, View, ViewProps } from '../../core/index.js'
import { filtersView } from './filters.js'
import { hitPath, snippetView } from './hits.js'
import { SEARCH_BOX, type Model, type Msg } from './update.js'

type Props = ViewProps<Model, Msg>

const hitView = ({ context }: Props, hit: SearchHit): View =>
  html`<li>
    <a class="task-card card stack" href=${hitPath(hit)}>
      <span class="task-title">${hit.title}</span>
      <code class="plain">${snippetView(hit)}</code>
      <span class="meta">
        <span class="badge">${hit.kind}</span>
        ${hit.agentName ? html`<span>${hit.handoffIndex}. ${hit.agentName}</span>` : nothing}
        <span>${folderName(hit.repo)}</span><span class="push">${ago(hit.at, context.nowMs)}</span>
      </span>
    </a>
  </li>`

const foundView = (props: Props, { items, next, complete }: ReplyTo<'search'>): View =>
  html`${complete ? nothing : html`<p class="note warning">The index is not up to date yet, so hits may be missing.</p>`}
    <p class="hint" role="status">
      ${items.length > 0 ? nothing : props.model.text.trim() ? 'Nothing was found.' : 'Type a word, or a part of one.'}
    </p>
    <ul class="stack" aria-label="Hits">
      ${items.map((hit) => hitView(props, hit))}
    </ul>
    ${next ? button('Show more', () => props.send({ type: 'ClickedMore' })) : nothing}`

export const view = (props: Props): View => {
  const { model, context, send } = props
  const change = (change: Partial<Model>): void => send({ type: 'ChangedSearch', change })
  return html`<div class="narrow stack">
    <h1>Search</h1>
    ${textInput({ id: SEARCH_BOX, label: 'Descriptions, prompts, outputs, commands, paths and commits', value: model.text, onInput: (text) => change({ text }) })}
    <div class="row end filters">
      ${filtersView(model.filters, context.server, (filters) => change({ filters }))}
      ${textInput({ label: 'Agent', placeholder: 'Any', value: model.agent, onInput: (agent) => change({ agent }) })}
    </div>
    ${remoteView(model.found, (found) => foundView(props, found))}
  </div>`
}
