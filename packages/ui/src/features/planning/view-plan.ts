import type { Plan } from '@baton/shared'
import { allows, laneOf } from '@baton/shared/internal'
import { html, nothing } from 'lit'
import { actionButton, actionFailure } from '../../controls/feedback.js'
import { button, handleSubmit, select, textArea } from '../../controls/index.js'
import type { MsgOf, TaskProps, View } from '../../core/index.js'
import { agentChoices, type AgentList } from '../agents/choices.js'
import type { handlers, Model, PlanDraft } from './plan.js'

type Props = TaskProps<Model & AgentList, MsgOf<typeof handlers>>

const lists = [
  ['requirements', 'Requirements'],
  ['steps', 'Steps'],
  ['acceptanceCriteria', 'Acceptance criteria'],
] as const

const planList = (plan: Plan, [field, title]: (typeof lists)[number]): View => {
  const items = plan[field].map((item) => html`<li class="plain">${item}</li>`)
  if (items.length === 0) return nothing
  const list =
    field === 'steps'
      ? html`<ol class="points">
          ${items}
        </ol>`
      : html`<ul class="points">
          ${items}
        </ul>`
  return html`<div>
    <h3>${title}</h3>
    ${list}
  </div>`
}

const planText = (plan: Plan): View =>
  html`<p class="plain">${plan.summary}</p>
    ${lists.map((list) => planList(plan, list))}`

const editor = ({ model, send }: Props, draft: PlanDraft): View => {
  const onInputOf = (field: keyof PlanDraft) => (text: string) =>
    send({ type: 'TypedPlan', field, text })
  return html`<form class="stack" @submit=${handleSubmit(() => send({ type: 'SubmittedPlan' }))}>
    ${textArea({ id: 'plan-summary', label: 'Summary', required: true, value: draft.summary, onInput: onInputOf('summary') })}
    ${lists.map(([field, label]) => textArea({ label, placeholder: 'One a line. Indent a line to continue the one before.', value: draft[field], onInput: onInputOf(field) }))}
    <div class="row">
      ${actionButton({ model, send }, { label: 'Save plan', route: 'putPlan', look: 'primary' })}
      ${button('Discard changes', () => send({ type: 'DiscardedPlan' }))}
    </div>
  </form>`
}

const planButtons = ({ model, task, send }: Props): View => {
  const onInput = (name: string): void => send({ type: 'ChosePlanner', name })
  return html`<div class="row end">
    ${select({ label: 'Planner', value: model.plannerName, onInput }, agentChoices(model.agents))}
    ${actionButton({ model, send }, { label: task.plan ? 'Plan again' : 'Plan it', route: 'planTask', msg: { type: 'ClickedPlan' } })}
    ${button(task.plan ? 'Edit plan' : 'Write a plan', () => send({ type: 'ClickedEditPlan' }))}
  </div>`
}

export const view = (props: Props): View => {
  const { model, task } = props
  const isCurrent = laneOf(task.status) === 'ready' || model.planDraft !== null
  const buttons = allows(task, 'plan') ? planButtons(props) : nothing
  const failure = actionFailure(model, 'planTask', 'putPlan')
  if (!isCurrent)
    return task.plan
      ? html`<details class="plan">
          <summary>Plan</summary>
          <div class="stack">${planText(task.plan)} ${buttons} ${failure}</div>
        </details>`
      : nothing
  const shown = task.plan
    ? planText(task.plan)
    : html`<p class="muted">Have an agent make a plan, write your own, or start without.</p>`
  return html`<section class="card stack" aria-label="Plan">
    <h2>Plan</h2>
    ${model.planDraft ? editor(props, model.planDraft) : html`${shown} ${buttons}`} ${failure}
  </section>`
}
