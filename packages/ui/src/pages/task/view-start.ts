import { allows, laneOf, plural } from '@baton/shared/internal'
import { html, nothing, type TemplateResult } from 'lit'
import { failureOf } from '../../app/action.js'
import { actionButton } from '../../views/action-button.js'
import { budgetFields } from '../../views/budget.js'
import {
  agentChoices,
  checkbox,
  failure,
  select,
  submitted,
  textArea,
  type View,
} from '../../views/controls.js'
import { icon } from '../../views/icons.js'
import { chosenAgent } from './model.js'
import type { Scene } from './scene.js'

const options = ({ model, task, send }: Scene): TemplateResult =>
  html`${textArea({
      label: 'Prompt',
      placeholder:
        'Sent exactly as written. Left blank, it is made from the description, plan and answers.',
      value: model.prompt,
      onInput: (text) => send({ type: 'Typed', field: 'prompt', text }),
    })}
    <h3>Budget</h3>
    ${budgetFields(model.budget, task.budget, (key, text) => send({ type: 'TypedBudget', key, text }))}
    ${checkbox('Unattended: let agents run any command as you, without asking', model.unattended, () => send({ type: 'ToggledUnattended' }))}`

export const startView = (scene: Scene): View => {
  const { model, task, send } = scene
  if (!allows(task, 'start')) return nothing
  const agentName = chosenAgent(model, task)
  const agent = model.agents.find(({ name }) => name === agentName)
  const isFirst = laneOf(task.status) === 'ready'
  const onInput = (text: string): void => send({ type: 'Typed', field: 'agentName', text })
  return html`<form
    class="card stack"
    aria-label="Start"
    @submit=${submitted(() => send({ type: 'ClickedStart' }))}
  >
    <div class="row end">
      ${select({ label: 'Agent', value: agentName, onInput }, agentChoices(model.agents))}
      ${actionButton(model, { label: isFirst ? 'Start' : 'Start afresh', route: 'startTask', look: isFirst && task.plan ? 'primary' : undefined })}
      <button
        type="button"
        class="quiet disclosure"
        aria-expanded=${model.optionsOpen}
        @click=${() => send({ type: 'ToggledOptions' })}
      >
        ${icon('chevron')} Options
      </button>
    </div>
    ${agent?.notes.map((note) => html`<p class="hint">${icon('alert')} ${note}</p>`)}
    ${model.skipped.length > 0 ? html`<p class="hint"><a href="/agents">${plural(model.skipped.length, 'agent file')} skipped</a></p>` : nothing}
    ${model.optionsOpen ? options(scene) : nothing} ${failure(failureOf(model, 'startTask'))}
  </form>`
}
