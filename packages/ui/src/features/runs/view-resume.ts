import type { Status } from '@baton/shared'
import { html, nothing } from 'lit'
import { actionButton, actionCard, dateAndTime, duration, select } from '../../controls/index.js'
import type { TaskProps, View } from '../../core/index.js'
import { agentChoices, type AgentList } from '../agents/choices.js'
import { budgetFields } from '../budgets/view.js'
import { statusLabel } from '../tasks/status.js'
import type { Model, Msg } from './update-resume.js'

type Props = TaskProps<Model & Pick<AgentList, 'agents'>, Msg>

const resumeButton = ({ model, send }: Props, label: string, look?: 'primary'): View => {
  const onClick = (): void => send({ type: 'ClickedResume', agentName: null })
  return actionButton(model, { label, look, route: 'resumeTask', onClick })
}

/** Suggests an agent of another provider where there is one, since it has a quota of its own. */
const takeover = ({ model, task, send }: Props): View => {
  const stuck = task.agentChain[task.openHandoffs.at(-1)?.handoffIndex ?? -1]
  const others = model.agents.filter(
    ({ name, available }) => available && name !== stuck?.agentName,
  )
  const suggested = others.find(({ provider }) => provider !== stuck?.provider) ?? others[0]
  const agentName = model.takeoverAgent || suggested?.name
  if (!agentName) return nothing
  const onClick = (): void => send({ type: 'ClickedResume', agentName })
  return html`${select({ label: 'Other agent', value: agentName, onInput: (name) => send({ type: 'ChoseTakeover', name }) }, agentChoices(others))}
  ${actionButton(model, { label: 'Continue with another agent', route: 'resumeTask', look: 'primary', onClick })}`
}

const waitingCard = (props: Props, status: Extract<Status, { type: 'waiting' }>): View => {
  const { model, task, context, send } = props
  const { reason, until } = status
  const title = statusLabel('waiting', reason)
  const cause = html`<p class="plain">${status.detail}</p>`
  const onClick = (): void => send({ type: 'ClickedComplete' })
  const done = actionButton(model, { label: 'Mark as done', route: 'completeTask', onClick })
  switch (reason) {
    case 'quota': {
      const body = html`${cause}
        ${until ? html`<p>Baton tries again at ${dateAndTime(until)}, in ${duration(Date.parse(until) - context.nowMs)}.</p>` : nothing}
        <div class="row end">${takeover(props)} ${resumeButton(props, 'Try now')}</div>`
      return actionCard(model, { title, tone: 'neutral' }, body)
    }
    case 'no_worker': {
      const body = html`${cause}
        <div class="row end">${takeover(props)}</div>
        <p><a href="/workers">See the workers</a></p>`
      return actionCard(model, { title }, body)
    }
    case 'budget': {
      const onSubmit = (): void => send({ type: 'ClickedResume', agentName: null })
      const body = html`${cause}
        ${budgetFields(model.budget, task.budget, (budget) => send({ type: 'TypedBudget', budget }))}
        <div class="row">
          ${actionButton(model, { label: 'Raise and resume', route: 'resumeTask', look: 'primary' })}
          ${done}
        </div>`
      return actionCard(model, { title, onSubmit }, body)
    }
    default: {
      const resume = resumeButton(props, 'Resume', reason === 'no_report' ? undefined : 'primary')
      const body = html`${cause}
        <div class="row">${resume} ${done}</div>`
      return actionCard(model, { title }, body)
    }
  }
}

const silenceCard = ({ model, task, context, send }: Props): View => {
  const record = task.openHandoffs
    .map(({ handoffIndex }) => task.agentChain[handoffIndex])
    .find((it) => it?.silentSince)
  if (!record?.silentSince) return nothing
  const silence = duration(context.nowMs - Date.parse(record.silentSince))
  const onClick = (): void => send({ type: 'ClickedRestart' })
  const restart = actionButton(model, { label: 'Restart it', route: 'restartTurn', onClick })
  const body = html`<p>
      Its program has said nothing for ${silence}. A restart keeps the files and goes on with the
      same job.
    </p>
    <div class="row">${restart}</div>`
  return actionCard(model, { title: `${record.agentName} is silent` }, body)
}

/** The card of a task that waits, has failed, or whose program has gone silent. */
export const resumeCard = (props: Props): View => {
  const { status } = props.task
  if (status.type === 'waiting') return waitingCard(props, status)
  if (status.type !== 'failed') return silenceCard(props)
  const body = html`<pre tabindex="0">${status.message}</pre>
    <div class="row">${resumeButton(props, 'Resume')}</div>`
  return actionCard(props.model, { title: 'Failed', tone: 'bad' }, body)
}
