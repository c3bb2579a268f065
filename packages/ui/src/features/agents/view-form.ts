import { html, nothing } from 'lit'
import { actionButton, actionFailure, button } from '../../controls/index.js'
import { handleSubmit, select, textArea, textInput } from '../../controls/fields.js'
import type { Choice, Field } from '../../controls/fields.js'
import { valueOf, type View, type ViewProps } from '../../core/index.js'
import { agentChoices, programChoices } from './choices.js'
import { needsCommand, type AgentDraft, type AgentField } from './draft.js'
import type { Model, Msg } from './update.js'

const customPrograms: readonly Choice[] = [
  { value: 'acp', text: 'Another ACP program' },
  { value: 'event-stream', text: 'A multi-agent program of your own' },
  { value: 'command', text: 'Any command' },
]

export const agentForm = (
  { model, context, send }: ViewProps<Model, Msg>,
  draft: AgentDraft,
): View => {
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
      ${button('Discard changes', () => send({ type: 'Discarded' }))}
    </div>
    ${actionFailure(model, 'putAgent')}
  </form>`
}
