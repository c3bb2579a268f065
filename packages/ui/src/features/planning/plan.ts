import type { Plan, Task } from '@baton/shared'
import { allows } from '@baton/shared/internal'
import { html, nothing } from 'lit'
import { actionButton, actionFailure } from '../../controls/feedback.js'
import { button, handleSubmit, select, textArea } from '../../controls/index.js'
import { call, hasSucceeded, historyEventOf, startAction } from '../../core/index.js'
import type { Handlers, MsgOf, Receiver, TaskProps, View } from '../../core/index.js'
import { agentChoices, type AgentList } from '../agents/choices.js'
import { accessToSend, type Model as Access } from '../permissions/access.js'
import { loadTask } from '../tasks/live-task.js'

/** A plan being edited. Each list is a text with one item a line. */
export type PlanDraft = Readonly<Record<Exclude<keyof Plan, 'assignedAgent'>, string>>

export interface Model extends Access {
  readonly plannerName: string
  readonly planDraft: PlanDraft | null
}

export const init = { plannerName: 'planner', planDraft: null }

const asLines = (items: readonly string[] = []): string =>
  items.map((item) => item.replace(/\s*\n\s*/g, ' ')).join('\n')

const toDraft = (plan: Plan | null): PlanDraft => ({
  summary: plan?.summary ?? '',
  requirements: asLines(plan?.requirements),
  steps: asLines(plan?.steps),
  acceptanceCriteria: asLines(plan?.acceptanceCriteria),
})

/** Removes typed bullets and numbers, because the page draws its own. */
const asItems = (text: string): readonly string[] =>
  text
    .split('\n')
    .map((line) => line.replace(/^\s*([-*•]|\d+[.)])\s+/, '').trim())
    .filter(Boolean)

const fromDraft = (draft: PlanDraft, assignedAgent: string | null): Plan => ({
  summary: draft.summary,
  requirements: asItems(draft.requirements),
  steps: asItems(draft.steps),
  acceptanceCriteria: asItems(draft.acceptanceCriteria),
  assignedAgent,
})

export const handlers = {
  ChosePlanner: (_, { name }: { name: string }) => [{ plannerName: name }, []],
  ClickedPlan: (model, _, task) => {
    const body = { agentName: model.plannerName, ...accessToSend(model, task) }
    return startAction(model, call('planTask', { params: { id: task.id }, body }))
  },
  ClickedEditPlan: (_model, _, { plan }) => [
    { planDraft: toDraft(plan) },
    [{ type: 'Focus', id: 'plan-summary' }],
  ],
  TypedPlan: ({ planDraft }, { field, text }: { field: keyof PlanDraft; text: string }) => [
    { planDraft: planDraft && { ...planDraft, [field]: text } },
    [],
  ],
  DiscardedPlan: () => [{ planDraft: null }, []],
  SubmittedPlan: (model, _, { id, plan }) => {
    const body = model.planDraft && fromDraft(model.planDraft, plan?.assignedAgent ?? null)
    return body ? startAction(model, call('putPlan', { params: { id }, body })) : [model, []]
  },
} satisfies Handlers<Model, Task>

export const receive: Receiver<Model> = (model, msg) => {
  if (hasSucceeded(model, msg, 'putPlan')) return [{ planDraft: null }, []]
  // Events do not carry the plan, so a new plan means loading the task again.
  const eventType = historyEventOf(msg)?.eventType
  const hasNewPlan = eventType === 'planning_completed' || eventType === 'plan_edited'
  return [model, hasNewPlan ? [loadTask(model.id)] : []]
}

type Props = TaskProps<Model & AgentList, MsgOf<typeof handlers>>

const lists = [
  ['requirements', 'Requirements'],
  ['steps', 'Steps'],
  ['acceptanceCriteria', 'Acceptance criteria'],
] as const

const planList = (plan: Plan, [field, title]: (typeof lists)[number]): View => {
  const items = plan[field].map((item) => html`<li>${item}</li>`)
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
    ${lists.map(([field, label]) => textArea({ label, placeholder: 'One a line', value: draft[field], onInput: onInputOf(field) }))}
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
    ${actionButton({ model, send }, { label: task.plan ? 'Plan again' : 'Plan it', route: 'planTask', look: task.plan ? undefined : 'primary', msg: { type: 'ClickedPlan' } })}
    ${button(task.plan ? 'Edit plan' : 'Write a plan', () => send({ type: 'ClickedEditPlan' }))}
  </div>`
}

export const view = (props: Props): View => {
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
