import type { Plan } from '@baton/shared'
import { allows } from '@baton/shared/internal'
import { html, nothing, type TemplateResult } from 'lit'
import { failureOf } from '../../app/action.js'
import { actionButton } from '../../views/action-button.js'
import {
  agentChoices,
  failure,
  select,
  submitted,
  textArea,
  type View,
} from '../../views/controls.js'
import type { PlanDraft } from './model.js'
import type { Scene } from './scene.js'

const lists = [
  ['requirements', 'Requirements'],
  ['steps', 'Steps'],
  ['acceptanceCriteria', 'Acceptance criteria'],
] as const

const planText = (plan: Plan): TemplateResult =>
  html`<p class="plain">${plan.summary}</p>
    ${lists.map(([field, title]) => {
      const items = plan[field].map((item) => html`<li>${item}</li>`)
      if (items.length === 0) return nothing
      return html`<div>
        <h3>${title}</h3>
        ${
          field === 'steps'
            ? html`<ol class="points">
                ${items}
              </ol>`
            : html`<ul class="points">
                ${items}
              </ul>`
        }
      </div>`
    })}`

const editor = ({ model, send }: Scene, draft: PlanDraft): TemplateResult => {
  const typing = (field: keyof PlanDraft) => (text: string) =>
    send({ type: 'TypedPlan', field, text })
  return html`<form class="stack" @submit=${submitted(() => send({ type: 'SubmittedPlan' }))}>
    ${textArea({ id: 'plan-summary', label: 'Summary', required: true, value: draft.summary, onInput: typing('summary') })}
    ${lists.map(([field, label]) => textArea({ label, placeholder: 'One a line', value: draft[field], onInput: typing(field) }))}
    <div class="row">
      ${actionButton(model, { label: 'Save plan', route: 'putPlan', look: 'primary' })}
      <button type="button" @click=${() => send({ type: 'DiscardedPlan' })}>Discard changes</button>
    </div>
  </form>`
}

const choices = ({ model, task, send }: Scene): TemplateResult => {
  const onInput = (text: string): void => send({ type: 'Typed', field: 'plannerName', text })
  return html`<div class="row end">
    ${select({ label: 'Planner', value: model.plannerName, onInput }, agentChoices(model.agents))}
    ${actionButton(model, { label: task.plan ? 'Plan again' : 'Plan it', route: 'planTask', look: task.plan ? undefined : 'primary', onClick: () => send({ type: 'ClickedPlan' }) })}
    <button @click=${() => send({ type: 'ClickedEditPlan' })}>
      ${task.plan ? 'Edit plan' : 'Write a plan'}
    </button>
  </div>`
}

export const planView = (scene: Scene): View => {
  const { model, task } = scene
  const editable = allows(task, 'plan')
  if (!task.plan && !editable && !model.planDraft) return nothing
  const shown = task.plan
    ? planText(task.plan)
    : html`<p class="muted">
        There is no plan. Have an agent make one, write your own, or start without.
      </p>`
  return html`<section class="card stack" aria-label="Plan">
    <h2>Plan</h2>
    ${model.planDraft ? editor(scene, model.planDraft) : html`${shown} ${editable ? choices(scene) : nothing}`}
    ${failure(failureOf(model, 'planTask', 'putPlan'))}
  </section>`
}
