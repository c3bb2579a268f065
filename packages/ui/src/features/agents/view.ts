import type { AgentInfo, ProgramInfo } from '@baton/shared'
import { clip } from '@baton/shared/internal'
import { html, nothing } from 'lit'
import { actionButton, actionFailure, remoteView } from '../../controls/feedback.js'
import { handleSubmit, select, textArea, textInput } from '../../controls/fields.js'
import type { Choice, Field } from '../../controls/fields.js'
import { badge, button, icon, skippedFiles, sourceHint } from '../../controls/index.js'
import { valueOf, type Context, type View, type ViewProps } from '../../core/index.js'
import type { ReplyTo } from '../../core/update.js'
import { repoSelect } from '../repositories/repository.js'
import { agentChoices, programChoices } from './choices.js'
import { needsCommand, type AgentDraft, type AgentField } from './form.js'
import type { Model, Msg } from './update.js'

type Props = ViewProps<Model, Msg>

const DESCRIPTION_CHARS = 240

const customPrograms: readonly Choice[] = [
  { value: 'acp', text: 'Another ACP program' },
  { value: 'event-stream', text: 'A multi-agent program of your own' },
  { value: 'command', text: 'Any command' },
]

const argumentFields = ({ send }: Props, list: readonly string[]): View => {
  const change = (next: readonly string[]): void => send({ type: 'ChangedArguments', list: next })
  const row = (value: string, at: number): View => {
    const label = at === 0 ? 'Program' : `Argument ${at}`
    const field = { label, value, rows: Math.min(value.split('\n').length, 10) }
    return html`<div class="row end">
      <div class="grow">
        ${textArea({ ...field, onInput: (text) => change(list.with(at, text)) })}
      </div>
      ${button('', () => change(list.toSpliced(at, 1)), { look: 'quiet', icon: 'close', name: `Remove ${label.toLowerCase()}` })}
    </div>`
  }
  return html`${list.map(row)}
    <div class="row">
      ${button('Add an argument', () => change([...list, '']), { icon: 'plus' })}
    </div>`
}

const agentForm = (props: Props, draft: AgentDraft): View => {
  const { model, context, send } = props
  const field = (name: AgentField, label: string, more: Partial<Field> = {}): Field => ({
    id: `agent-${name}`,
    label,
    value: draft[name],
    onInput: (text) => send({ type: 'Typed', field: name, text }),
    ...more,
  })
  const others = (valueOf(model.catalog)?.items ?? []).filter(({ name }) => name !== draft.name)
  const command = draft.arguments
    ? argumentFields(props, draft.arguments)
    : textArea(
        field('command', 'Command', {
          required: true,
          placeholder: 'The program, then one argument a line',
        }),
      )
  const title = draft.isNew ? 'New agent' : `Edit ${draft.name}`
  const path = draft.isNew ? null : draft.original?.path
  const submit = handleSubmit(() => send({ type: 'Submitted' }))
  return html`<form class="card stack" aria-label=${title} @submit=${submit}>
    <h2>${title}</h2>
    ${draft.isNew ? textInput(field('name', 'Name', { required: true })) : nothing}
    ${textArea(field('description', 'Description', { rows: 2, placeholder: 'When other agents should hand work to it' }))}
    ${textArea(field('instructions', 'Instructions', { rows: 8 }))}
    <div class="pair">
      ${select(field('provider', 'Provider'), [{ value: '', text: 'The default' }, ...programChoices(context), ...customPrograms])}
      ${textInput(field('model', 'Model', { placeholder: "The program's own choice" }))}
      ${select(field('fallback', 'Fallback, at a usage limit'), [{ value: '', text: 'None' }, ...agentChoices(others)])}
    </div>
    ${needsCommand(draft.provider) ? command : nothing}
    <div class="pair">
      ${textArea(field('tools', 'Tools that need no permission', { placeholder: 'One a line, such as Bash(npm test:*)' }))}
      ${textArea(field('disallowedTools', 'Forbidden tools', { placeholder: 'One a line' }))}
    </div>
    <p class="hint">
      ${path ? html`Saving rewrites <code>${path}</code>.` : 'It is saved in the data folder, for all repositories.'}
    </p>
    <div class="row">
      ${actionButton({ model, send }, { label: 'Save agent', route: 'putAgent', look: 'primary' })}
      ${button('Discard changes', () => send({ type: 'Discarded' }))}
    </div>
    ${actionFailure(model, 'putAgent')}
  </form>`
}

const deleteQuestion = ({ model, send }: Props, path: string): View =>
  html`<p>Delete the file <code>${path}</code>?</p>
    <div class="row">
      ${actionButton({ model, send }, { label: 'Delete the file', route: 'deleteAgent', look: 'danger', msg: { type: 'ConfirmedDelete' } })}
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

const catalog = (props: Props, { items, skipped }: ReplyTo<'listAgents'>): View =>
  html`<section class="card stack" aria-label="Agents">
      <h2 class="visually-hidden">All agents</h2>
      <ul class="entries">
        ${items.map((agent) => agentRow(props, agent))}
      </ul>
    </section>
    ${skippedFiles(skipped)}`

export const agentList = (props: Props): View =>
  html`${props.model.draft ? agentForm(props, props.model.draft) : nothing}
  ${remoteView(props.model.catalog, (it) => catalog(props, it))}`

export const programList = ({ server }: Context): View =>
  html`<section class="card stack" aria-label="Programs">
    <h2>Programs</h2>
    <ul class="entries">
      ${valueOf(server)?.programs.map(programRow)}
    </ul>
  </section>`
