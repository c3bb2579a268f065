import { noBudget } from '@baton/shared/internal'
import { html } from 'lit'
import { actionButton, actionFailure } from '../../controls/feedback.js'
import { handleSubmit, select, textInput } from '../../controls/index.js'
import type { View, ViewProps } from '../../core/index.js'
import { programChoices } from '../agents/choices.js'
import { budgetFields } from '../budgets/budget-fields.js'
import type { Model, Msg, SettingsDraft } from './update.js'

export const settingsForm = (props: ViewProps<Model, Msg>, draft: SettingsDraft): View => {
  const { model, context, send } = props
  const change = (part: Partial<SettingsDraft>): void =>
    send({ type: 'ChangedSettings', change: part })
  const onInput = (defaultProvider: string): void => change({ defaultProvider })
  const provider = { label: 'Default provider', value: draft.defaultProvider, onInput }
  const submit = handleSubmit(() => send({ type: 'SubmittedSettings' }))
  return html`<form class="card stack" aria-label="Defaults" @submit=${submit}>
    <h2>Defaults</h2>
    ${select(provider, [{ value: '', text: 'The first program found' }, ...programChoices(context)])}
    ${textInput({ type: 'number', label: 'Minutes of silence before a program is flagged', value: draft.silenceMinutes, onInput: (text) => change({ silenceMinutes: text }) })}
    ${textInput({ label: 'Command to run when a task needs you or ends', placeholder: 'It gets a line of JSON on standard input', value: draft.notify, onInput: (notify) => change({ notify }) })}
    <h3>Budget of a new task</h3>
    ${budgetFields(draft.budget, noBudget, (budget) => change({ budget }))}
    <div class="row">
      ${actionButton(props, { label: 'Save defaults', route: 'putSettings' })}
      <span class="hint" role="status">${model.settingsSaved ? 'Saved.' : ''}</span>
    </div>
    ${actionFailure(model, 'putSettings')}
  </form>`
}
