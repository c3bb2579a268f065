import type { Status } from '@baton/shared'
import { html, nothing } from 'lit'
import {
  actionButton,
  actionCard,
  actionFailure,
  dateAndTime,
  duration,
  select,
} from '../../controls/index.js'
import type { MsgOf, TaskProps, View } from '../../core/index.js'
import { agentChoices, type AgentList } from '../agents/choices.js'
import { budgetFields } from '../budgets/budget-fields.js'
import type { Settings } from '../models/choice.js'
import { statusLabel } from '../tasks/status.js'
import type { handlers, Model } from './resume.js'

interface Props extends TaskProps<Model & Pick<AgentList, 'agents'>, MsgOf<typeof handlers>> {
  /** The picker of the model that the work goes on with, and what a resume sends for it. */
  readonly picker: View
  readonly choice: Partial<Settings>
}

const resume = { type: 'ClickedResume', agentName: null } as const

const resumeButton = (props: Props, label: string, look?: 'primary'): View =>
  actionButton(props, {
    label,
    look,
    route: 'resumeTask',
    msg: { ...resume, choice: props.choice },
  })

/** Suggests an agent of another provider where there is one, since it has a quota of its own. */
const takeover = ({ model, task, send }: Props): View => {
  const stuck = task.agentChain[task.openHandoffs.at(-1)?.handoffIndex ?? -1]
  const others = model.agents.filter((it) => it.available && it.name !== stuck?.agentName)
  const suggested = others.find(({ provider }) => provider !== stuck?.provider) ?? others[0]
  const agentName = model.takeoverAgent || suggested?.name
  if (!agentName) return nothing
  return html`${select({ label: 'Other agent', value: agentName, onInput: (name) => send({ type: 'ChoseTakeover', name }) }, agentChoices(others))}
  ${actionButton({ model, send }, { label: 'Continue with another agent', route: 'resumeTask', look: 'primary', msg: { ...resume, agentName } })}`
}

const waitingCard = (props: Props, status: Extract<Status, { type: 'waiting' }>): View => {
  const { model, task, context, send } = props
  const { reason, until } = status
  const title = statusLabel('waiting', reason)
  const cause = html`<p class="plain">${status.detail}</p>`
  const msg = { type: 'ClickedComplete' } as const
  const done = actionButton(props, { label: 'Mark as done', route: 'completeTask', msg })
  if (reason === 'quota') {
    const body = html`${cause}
      ${until ? html`<p>Baton tries again at ${dateAndTime(until)}, in ${duration(Date.parse(until) - context.nowMs)}.</p>` : nothing}
      <div class="row">${props.picker} ${resumeButton(props, 'Try now')}</div>
      <div class="row end">${takeover(props)}</div>`
    return actionCard(props, { title, tone: 'neutral' }, body)
  }
  if (reason === 'no_worker') {
    const body = html`${cause}
      <div class="row end">${takeover(props)}</div>
      <p><a href="/workers">See the workers</a></p>`
    return actionCard(props, { title }, body)
  }
  if (reason === 'budget') {
    const raise = { label: 'Raise and resume', route: 'resumeTask', look: 'primary' } as const
    const body = html`${cause}
      ${budgetFields(model.budget, task.budget, (budget) => send({ type: 'TypedBudget', budget }))}
      ${props.picker}
      <div class="row">${actionButton(props, raise)} ${done}</div>`
    return actionCard(props, { title, msg: { ...resume, choice: props.choice } }, body)
  }
  // The likely next step is a message, so these buttons are quiet and the picker is the message box's.
  if (['no_report', 'stopped', 'rewound'].includes(reason))
    return html`<div class="row at-rest">
        <span class="hint grow">${status.detail}</span>${resumeButton(props, 'Resume')} ${done}
      </div>
      ${actionFailure(model)}`
  const body = html`${cause} ${props.picker}
    <div class="row">${resumeButton(props, 'Resume', 'primary')} ${done}</div>`
  return actionCard(props, { title }, body)
}

const silenceCard = (props: Props): View => {
  const { task, context } = props
  const open = task.openHandoffs.map(({ handoffIndex }) => task.agentChain[handoffIndex])
  const record = open.find((it) => it?.silentSince)
  if (!record?.silentSince) return nothing
  const silence = duration(context.nowMs - Date.parse(record.silentSince))
  const msg = { type: 'ClickedRestart' } as const
  const restart = actionButton(props, { label: 'Restart it', route: 'restartTurn', msg })
  const body = html`<p>
      Its program has said nothing for ${silence}. A restart keeps the files and goes on with the
      same job.
    </p>
    <div class="row">${restart}</div>`
  return actionCard(props, { title: `${record.agentName} is silent` }, body)
}

/** The card of a task that waits, has failed or was cancelled, or whose program has gone silent. */
export const resumeView = (props: Props): View => {
  const { status } = props.task
  if (status.type === 'waiting') return waitingCard(props, status)
  if (status.type === 'cancelled') {
    const { workflow } = props.task
    const body = html`<p>
        Resume goes on
        ${workflow?.stage === 'stopped' ? `with ${workflow.name} where it stopped` : 'from the files as they are'}.
      </p>
      <div class="row">${resumeButton(props, 'Resume', 'primary')}</div>`
    return actionCard(props, { title: 'Cancelled', tone: 'neutral' }, body)
  }
  if (status.type !== 'failed') return silenceCard(props)
  const body = html`<pre tabindex="0">${status.message}</pre>
    ${props.picker}
    <div class="row">${resumeButton(props, 'Resume')}</div>`
  return actionCard(props, { title: 'Failed', tone: 'bad' }, body)
}
