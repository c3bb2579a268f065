import type { AgentInfo, Permission, Status, Task } from '@baton/shared'
import { html, nothing, type TemplateResult } from 'lit'
import { failureOf } from '../../app/action.js'
import type { Send } from '../../app/messages.js'
import { actionButton } from '../../views/action-button.js'
import { budgetFields } from '../../views/budget.js'
import {
  agentChoices,
  failure,
  select,
  submitted,
  textArea,
  textInput,
  type View,
} from '../../views/controls.js'
import { dateAndTime, duration } from '../../views/format.js'
import { statusWord } from '../../views/status.js'
import { answerKey, type Model, type Msg } from './model.js'

export interface Scene {
  readonly model: Model
  readonly task: Task
  readonly agents: readonly AgentInfo[]
  readonly nowMs: number
  readonly send: Send<Msg>
}

const card = (
  { model }: Scene,
  tone: string,
  title: string,
  body: TemplateResult,
  onSubmit?: () => void,
): TemplateResult =>
  html`<form
    class="card stack ${tone}"
    aria-label=${title}
    @submit=${submitted(() => onSubmit?.())}
  >
    <h2>${title}</h2>
    ${body} ${failure(failureOf(model))}
  </form>`

const questions = (
  scene: Scene,
  status: Extract<Status, { type: 'awaiting_input' }>,
): TemplateResult => {
  const { model, send } = scene
  const fields = status.questions.map((label, at) => {
    const key = answerKey(status.questionId, at)
    return textArea({
      label,
      rows: 2,
      required: true,
      value: model.answers[key] ?? '',
      onInput: (text) => send({ type: 'TypedAnswer', key, text }),
    })
  })
  const button = actionButton(model, { label: 'Send answers', route: 'answer', look: 'primary' })
  return card(
    scene,
    'attention',
    `${status.agentName ?? 'An agent'} asks`,
    html`${fields}
      <div class="row">${button}</div>`,
    () => send({ type: 'SubmittedAnswers' }),
  )
}

const permission = (
  scene: Scene,
  { permissionId, agentName, tool, detail }: Permission,
): TemplateResult => {
  const { model, send } = scene
  const choice = (
    label: string,
    decision: 'once' | 'task' | 'deny',
    look?: 'primary' | 'danger',
  ): TemplateResult =>
    actionButton(model, {
      label,
      look,
      route: 'decidePermission',
      onClick: () => send({ type: 'DecidedPermission', permissionId, decision }),
    })
  return card(
    scene,
    'attention',
    `${agentName} wants to use ${tool}`,
    html`<pre tabindex="0">${detail}</pre>
      ${textInput({ label: 'Reason, if you deny', value: model.denyReason, onInput: (text) => send({ type: 'TypedDenyReason', text }) })}
      <div class="row">
        ${choice('Allow once', 'once', 'primary')} ${choice('Allow for this task', 'task')}
        ${choice('Deny', 'deny', 'danger')}
      </div>`,
    () => send({ type: 'DecidedPermission', permissionId, decision: 'deny' }),
  )
}

const resume = ({ model, send }: Scene, label: string, look?: 'primary'): TemplateResult =>
  actionButton(model, {
    label,
    look,
    route: 'resumeTask',
    onClick: () => send({ type: 'ClickedResume', agentName: null }),
  })

/** Offers first an agent of another vendor, since that one has a quota of its own. */
const takeover = ({ model, task, agents, send }: Scene): View => {
  const stuck = task.agentChain[task.openHandoffs.at(-1)?.handoffIndex ?? -1]
  const others = agents.filter(({ name, available }) => available && name !== stuck?.agentName)
  const suggested = others.find(({ provider }) => provider !== stuck?.provider) ?? others[0]
  const agentName = model.takeover || suggested?.name
  if (!agentName) return nothing
  const onClick = (): void => send({ type: 'ClickedResume', agentName })
  return html`${select({ label: 'Other agent', value: agentName, onInput: (text) => send({ type: 'ChoseTakeover', text }) }, agentChoices(others))}
  ${actionButton(model, { label: 'Continue with another agent', route: 'resumeTask', look: 'primary', onClick })}`
}

const wait = (
  scene: Scene,
  { reason, detail, until }: Extract<Status, { type: 'waiting' }>,
): TemplateResult => {
  const { model, task, nowMs, send } = scene
  const title = statusWord('waiting', reason)
  const cause = html`<p class="plain">${detail}</p>`
  const done = actionButton(model, {
    label: 'Mark as done',
    route: 'completeTask',
    onClick: () => send({ type: 'ClickedComplete' }),
  })
  if (reason === 'quota')
    return card(
      scene,
      '',
      title,
      html`${cause}
        ${until ? html`<p>Baton tries again at ${dateAndTime(until)}, in ${duration(Date.parse(until) - nowMs)}.</p>` : nothing}
        <div class="row end">${takeover(scene)} ${resume(scene, 'Try now')}</div>`,
    )
  if (reason === 'no_worker')
    return card(
      scene,
      'attention',
      title,
      html`${cause}
        <div class="row end">${takeover(scene)}</div>
        <p><a href="/workers">See the workers</a></p>`,
    )
  if (reason === 'budget')
    return card(
      scene,
      'attention',
      title,
      html`${cause}
        ${budgetFields(model.budget, task.budget, (key, text) => send({ type: 'TypedBudget', key, text }))}
        <div class="row">
          ${actionButton(model, { label: 'Raise and resume', route: 'resumeTask', look: 'primary' })}
          ${done}
        </div>`,
      () => send({ type: 'ClickedResume', agentName: null }),
    )
  return card(
    scene,
    'attention',
    title,
    html`${cause}
      <div class="row">
        ${resume(scene, 'Resume', reason === 'no_report' ? undefined : 'primary')} ${done}
      </div>`,
  )
}

const silence = (scene: Scene): View => {
  const { model, task, nowMs, send } = scene
  const record = task.openHandoffs
    .map(({ handoffIndex }) => task.agentChain[handoffIndex])
    .find((it) => it?.silentSince)
  if (!record?.silentSince) return nothing
  const restart = actionButton(model, {
    label: 'Restart it',
    route: 'restartTurn',
    onClick: () => send({ type: 'ClickedRestart' }),
  })
  return card(
    scene,
    'attention',
    `${record.agentName} is silent`,
    html`<p>
        Its program has said nothing for ${duration(nowMs - Date.parse(record.silentSince))}. A
        restart keeps the files and goes on with the same job.
      </p>
      <div class="row">${restart}</div>`,
  )
}

/** The card for whatever stands between the task and its next turn. */
export const needsView = (scene: Scene): View => {
  const { status, permissions } = scene.task
  if (status.type === 'awaiting_input') return questions(scene, status)
  if (permissions[0]) return permission(scene, permissions[0])
  if (status.type === 'waiting') return wait(scene, status)
  return status.type === 'failed'
    ? card(
        scene,
        'bad',
        'Failed',
        html`<pre tabindex="0">${status.message}</pre>
          <div class="row">${resume(scene, 'Resume')}</div>`,
      )
    : silence(scene)
}
