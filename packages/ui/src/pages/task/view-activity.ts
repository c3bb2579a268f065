import { laneOf } from '@baton/shared/internal'
import { html, nothing, type TemplateResult } from 'lit'
import { repeat } from 'lit/directives/repeat.js'
import { failureOf } from '../../app/action.js'
import { toBlocks } from '../../app/activity-blocks.js'
import '../../elements/follow-scroll.js'
import { actionButton, withdrawButton } from '../../views/action-button.js'
import { blockView } from '../../views/activity-block.js'
import {
  failure,
  remoteView,
  select,
  submitted,
  textArea,
  type View,
} from '../../views/controls.js'
import { icon } from '../../views/icons.js'
import type { Scene } from './scene.js'
import { handoffChoices } from '../../views/task-tabs.js'

const feed = ({ model: { activity }, task, send }: Scene): View => {
  const blocks = toBlocks(activity.events)
  if (blocks.length === 0 && !activity.hasEarlier)
    return html`<p class="empty">
      What agents say and do shows
      here${task.handoffCount === 0 ? ', once you plan or start the task' : ''}.
    </p>`
  return html`${activity.hasEarlier ? html`<button @click=${() => send({ type: 'ClickedEarlierActivity' })}>Show earlier activity</button>` : nothing}
  ${repeat(
    blocks,
    ({ id }) => id,
    (block, at) => {
      const speaker =
        block.handoffIndex === blocks[at - 1]?.handoffIndex
          ? undefined
          : (task.agentChain[block.handoffIndex ?? -1]?.agentName ?? task.workflow?.name)
      return html`${speaker ? html`<h3>${speaker}</h3>` : nothing}
      ${blockView(block, activity.expanded.has(block.id), () => send({ type: 'ToggledActivity', id: block.id }))}`
    },
  )}`
}

const filter = ({ model, task, send }: Scene): View => {
  if (task.agentChain.length < 2) return nothing
  const onInput = (text: string): void =>
    send({ type: 'FilteredActivity', handoffIndex: text === '' ? null : Number(text) })
  return select({ label: 'Show', value: String(model.activity.handoffIndex ?? ''), onInput }, [
    { value: '', text: 'All handoffs' },
    ...handoffChoices(task),
  ])
}

const replyHint = ({ task: { status, openHandoffs } }: Scene): string => {
  if (status.type === 'awaiting_input') return 'A message answers the open questions.'
  if (laneOf(status) === 'ready') return 'A message starts the task.'
  return openHandoffs.length > 0
    ? "A message is held for the agent's next turn."
    : 'A message continues the conversation.'
}

const replyBox = (scene: Scene): TemplateResult => {
  const { model, task, send } = scene
  return html`<form
    class="reply stack"
    @submit=${submitted(() => send({ type: 'SubmittedReply' }))}
  >
    ${task.queuedMessages.map((text) => html`<p class="note">${icon('clock')}<span class="plain">Queued: ${text}</span></p>`)}
    ${textArea({ label: 'Message', rows: 2, required: true, value: model.reply, onInput: (text) => send({ type: 'Typed', field: 'reply', text }) })}
    <div class="row">
      ${withdrawButton(model, task, () => send({ type: 'ClickedWithdraw' }))}<span class="hint grow"
        >${replyHint(scene)}</span
      >${actionButton(model, { label: 'Send', route: 'sendMessage' })}
    </div>
    ${failure(failureOf(model, 'sendMessage', 'withdrawMessages'))}
  </form>`
}

export const activityView = (scene: Scene): TemplateResult =>
  html`<section class="card pane activity" aria-label="Activity">
    <div class="pane-head">
      <h2>Activity</h2>
      ${filter(scene)}
    </div>
    <follow-scroll class="feed" tabindex="0" role="group" aria-label="What the agents did"
      >${remoteView(scene.model.activity.status, () => feed(scene))}</follow-scroll
    >
    ${replyBox(scene)}
  </section>`
