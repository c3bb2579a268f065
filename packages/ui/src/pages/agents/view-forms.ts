import type { ProgramInfo } from '@baton/shared'
import { noBudget } from '@baton/shared/internal'
import { html, nothing, type TemplateResult } from 'lit'
import { failureOf } from '../../app/action.js'
import type { Send } from '../../app/messages.js'
import { valueOf } from '../../app/remote.js'
import { actionButton } from '../../views/action-button.js'
import { budgetFields } from '../../views/budget.js'
import {
  agentChoices,
  failure,
  select,
  submitted,
  textArea,
  textInput,
  type Choice,
  type Field,
} from '../../views/controls.js'
import { needsCommand } from './drafts.js'
import type { Msg } from './messages.js'
import type { AgentDraft, AgentField, Model, SettingsDraft } from './model.js'

export interface Scene {
  readonly model: Model
  readonly programs: readonly ProgramInfo[]
  readonly send: Send<Msg>
}

const programChoices = (programs: readonly ProgramInfo[]): readonly Choice[] =>
  programs.map(({ provider, label, path }) => ({
    value: provider,
    text: path ? label : `${label} (not installed)`,
  }))

const ownPrograms: readonly Choice[] = [
  { value: 'acp', text: 'Another ACP program' },
  { value: 'event-stream', text: 'A multi-agent program of your own' },
  { value: 'command', text: 'Any command' },
]

export const agentForm = ({ model, programs, send }: Scene, draft: AgentDraft): TemplateResult => {
  const field = (name: AgentField, label: string, more: Partial<Field> = {}): Field => ({
    id: `agent-${name}`,
    label,
    value: draft[name],
    onInput: (text) => send({ type: 'Typed', field: name, text }),
    ...more,
  })
  const others = (valueOf(model.catalog)?.items ?? []).filter(({ name }) => name !== draft.name)
  const title = draft.isNew ? 'New agent' : `Edit ${draft.name}`
  const path = draft.isNew ? null : draft.original?.path
  return html`<form
    class="card stack"
    aria-label=${title}
    @submit=${submitted(() => send({ type: 'Submitted' }))}
  >
    <h2>${title}</h2>
    ${draft.isNew ? textInput(field('name', 'Name', { required: true })) : nothing}
    ${textArea(field('description', 'Description', { rows: 2, placeholder: 'When other agents should hand work to it' }))}
    ${textArea(field('instructions', 'Instructions', { rows: 8 }))}
    <div class="pair">
      ${select(field('provider', 'Provider'), [{ value: '', text: 'The default' }, ...programChoices(programs), ...ownPrograms])}
      ${textInput(field('model', 'Model', { placeholder: "The program's own choice" }))}
      ${select(field('fallback', 'Fallback, at a usage limit'), [{ value: '', text: 'None' }, ...agentChoices(others)])}
    </div>
    ${needsCommand(draft.provider) ? textArea(field('command', 'Command', { required: true, placeholder: 'The program, then one argument a line' })) : nothing}
    <div class="pair">
      ${textArea(field('tools', 'Tools that need no permission', { placeholder: 'One a line, such as Bash(npm test:*)' }))}
      ${textArea(field('disallowedTools', 'Forbidden tools', { placeholder: 'One a line' }))}
    </div>
    <p class="hint">
      ${path ? html`Saving rewrites <code>${path}</code>.` : 'It is saved in the data folder, for all repositories.'}
    </p>
    <div class="row">
      ${actionButton(model, { label: 'Save agent', route: 'putAgent', look: 'primary' })}
      <button type="button" @click=${() => send({ type: 'Discarded' })}>Discard changes</button>
    </div>
    ${failure(failureOf(model, 'putAgent'))}
  </form>`
}

export const settingsForm = (
  { model, programs, send }: Scene,
  draft: SettingsDraft,
): TemplateResult => {
  const change = (part: Partial<SettingsDraft>): void =>
    send({ type: 'ChangedSettings', change: part })
  const provider = {
    label: 'Default provider',
    value: draft.defaultProvider,
    onInput: (text: string) => change({ defaultProvider: text }),
  }
  return html`<form
    class="card stack"
    aria-label="Defaults"
    @submit=${submitted(() => send({ type: 'SubmittedSettings' }))}
  >
    <h2>Defaults</h2>
    ${select(provider, [{ value: '', text: 'The first program found' }, ...programChoices(programs)])}
    ${textInput({ type: 'number', label: 'Minutes of silence before a program is flagged', value: draft.silenceMinutes, onInput: (text) => change({ silenceMinutes: text }) })}
    <h3>Budget of a new task</h3>
    ${budgetFields(draft.budget, noBudget, (key, text) => change({ budget: { ...draft.budget, [key]: text } }))}
    <div class="row">
      ${actionButton(model, { label: 'Save defaults', route: 'putSettings' })}
      <span class="hint" role="status">${model.settingsSaved ? 'Saved.' : ''}</span>
    </div>
    ${failure(failureOf(model, 'putSettings'))}
  </form>`
}
