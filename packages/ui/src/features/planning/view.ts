import type { Plan } from '@baton/shared'
import { allows } from '@baton/shared/internal'
import { html, nothing } from 'lit'
import { actionButton, actionFailure, button } from '../../controls/index.js'
import { handleSubmit, select, textArea } from '../../controls/fields.js'
import type { TaskProps, View } from '../../core/index.js'
import { agentChoices, type AgentList } from '../agents/choices.js'
import type { Model, Msg, PlanDraft } from './update.js'

type Props = TaskProps<Model & AgentList, Msg>

const lists = [
  ['requirements', 'Requirements'],
  ['steps', 'Steps'],
  ['acceptanceCriteria', 'Acceptance criteria'],
] as const

const planText = (plan: Plan): View =>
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

const editor = ({ model, send }: Props, draft: PlanDraft): View => {
  const onInputOf = (field: keyof PlanDraft) => (text: string) =>
    send({ type: 'TypedPlan', field, text })
  return html`<form class="stack" @submit=${handleSubmit(() => send({ type: 'SubmittedPlan' }))}>
    ${textArea({ id: 'plan-summary', label: 'Summary', required: true, value: draft.summary, onInput: onInputOf('summary') })}
    ${lists.map(([field, label]) => textArea({ label, placeholder: 'One a line', value: draft[field], onInput: onInputOf(field) }))}
    <div class="row">
      ${actionButton(model, { label: 'Save plan', route: 'putPlan', look: 'primary' })}
      ${button('Discard changes', () => send({ type: 'DiscardedPlan' }))}
    </div>
  </form>`
}

const planButtons = ({ model, task, send }: Props): View => {
  const onInput = (name: string): void => send({ type: 'ChosePlanner', name })
  return html`<div class="row end">
    ${select({ label: 'Planner', value: model.plannerName, onInput }, agentChoices(model.agents))}
    ${actionButton(model, { label: task.plan ? 'Plan again' : 'Plan it', route: 'planTask', look: task.plan ? undefined : 'primary', onClick: () => send({ type: 'ClickedPlan' }) })}
    ${button(task.plan ? 'Edit plan' : 'Write a plan', () => send({ type: 'ClickedEditPlan' }))}
  </div>`
}

export const planView = (props: Props): View => {
  const { model, task } = props
  const editable = allows(task, 'plan')
  if (!task.plan && !editable && !model.planDraft) return nothing
  const shown = task.plan
    ? planText(task.plan)
    : html`<p class="muted">
        There is no plan. Have an agent make one, write your own, or start without.
      </p>`
  return html`<section class="card stack" aria-label="Plan">
    <h2>Plan</h2>
    ${model.planDraft ? editor(props, model.planDraft) : html`${shown} ${editable ? planButtons(props) : nothing}`}
    ${actionFailure(model, 'planTask', 'putPlan')}
  </section>`
}
