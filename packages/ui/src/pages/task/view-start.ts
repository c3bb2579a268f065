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
import type { WorkflowInfo } from '@baton/shared'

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

/** Sets a workflow's value in the list apart from any agent's, whose name cannot begin with a space. */
const WORKFLOW = ' workflow:'

const casting = ({ model, send }: Scene, { description, roles }: WorkflowInfo): TemplateResult =>
  html`<p class="hint">${description}</p>
    <div class="pair">
      ${Object.entries({ ...roles, ...model.cast }).map(([role, value]) =>
        select(
          {
            label: `As ${role}`,
            value,
            onInput: (agentName) => send({ type: 'ChoseRole', role, agentName }),
          },
          agentChoices(model.agents),
        ),
      )}
    </div>`

export const startView = (scene: Scene): View => {
  const { model, task, send } = scene
  if (!allows(task, 'start')) return nothing
  const agentName = chosenAgent(model, task)
  const agent = model.agents.find(({ name }) => name === agentName)
  const isFirst = laneOf(task.status) === 'ready'
  const workflow = model.workflows.find(({ name }) => name === model.workflowName)
  const onInput = (text: string): void =>
    send(
      text.startsWith(WORKFLOW)
        ? { type: 'ChoseRunner', agentName: '', workflowName: text.slice(WORKFLOW.length) }
        : { type: 'ChoseRunner', agentName: text, workflowName: '' },
    )
  const choices = [
    ...agentChoices(model.agents),
    ...model.workflows.map(({ name }) => ({ value: WORKFLOW + name, text: `${name} (workflow)` })),
  ]
  return html`<form
    class="card stack"
    aria-label="Start"
    @submit=${submitted(() => send({ type: 'ClickedStart' }))}
  >
    <div class="row end">
      ${select({ label: 'Agent or workflow', value: workflow ? WORKFLOW + workflow.name : agentName, onInput }, choices)}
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
    ${workflow ? casting(scene, workflow) : agent?.notes.map((note) => html`<p class="hint">${icon('alert')} ${note}</p>`)}
    ${model.skipped.length > 0 ? html`<p class="hint"><a href="/agents">${plural(model.skipped.length, 'agent file')} skipped</a></p>` : nothing}
    ${model.optionsOpen ? options(scene) : nothing} ${failure(failureOf(model, 'startTask'))}
  </form>`
}
