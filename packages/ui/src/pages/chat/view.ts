import type { Conversation, Task } from '@baton/shared'
import { allows, laneOf } from '@baton/shared/internal'
import { html, nothing, type TemplateResult } from 'lit'
import { live } from 'lit/directives/live.js'
import { repeat } from 'lit/directives/repeat.js'
import { failureOf } from '../../app/action.js'
import type { Send } from '../../app/messages.js'
import type { Context } from '../../app/model.js'
import '../../elements/follow-scroll.js'
import { needsView } from '../../parts/needs/view.js'
import { actionButton, withdrawButton } from '../../views/action-button.js'
import {
  agentChoices,
  failure,
  remoteView,
  select,
  submitted,
  typed,
  type View,
} from '../../views/controls.js'
import { taskTitle } from '../../views/task-tabs.js'
import { bubblesOf, type Bubble } from './bubbles.js'
import type { Msg } from './messages.js'
import type { Model } from './model.js'
import { statusOf } from './update.js'
import { infoBar, pipelineBar } from './view-bars.js'
import { bubbleView } from './view-bubble.js'

/** Safari ends a composition before its Enter arrives, and marks that key with this code. */
const COMPOSITION_KEY = 229

interface Scene {
  readonly model: Model
  readonly task: Task
  readonly conversation: Conversation
  readonly context: Context
  readonly send: Send<Msg>
}

const bubbleList = ({ model, send }: Scene, bubbles: readonly Bubble[], empty: string): View =>
  bubbles.length === 0
    ? html`<p class="empty">${empty}</p>`
    : html`${repeat(
        bubbles,
        ({ key }) => key,
        (bubble) => bubbleView({ unfolded: model.unfolded, send }, bubble),
      )}`

/** The live region is always there, since screen readers announce only what is added to one. */
const indicator = (model: Model): TemplateResult =>
  html`<div aria-live="polite">
    ${
      statusOf(model) === 'partial'
        ? html`<p class="partial-execution-indicator" role="status">
            <span>.</span><span>.</span><span>.</span>awaiting your response
          </p>`
        : nothing
    }
  </div>`

/** The message box itself answers a single question, and continues after a reply or a failure. */
const needsCard = ({ model, task, context, send }: Scene): View => {
  const { status } = task
  const isPlain =
    status.type === 'awaiting_input' ? status.questions.length === 1 : allows(task, 'start')
  const forward = (msg: Extract<Msg, { type: 'Needs' }>['msg']): void =>
    send({ type: 'Needs', msg })
  return isPlain
    ? nothing
    : needsView({
        model: model.needs,
        task,
        agents: model.agents,
        nowMs: context.nowMs,
        send: forward,
      })
}

const composer = ({ model, task, send }: Scene): TemplateResult => {
  const onKey = (event: KeyboardEvent): void => {
    if (
      event.key !== 'Enter' ||
      event.shiftKey ||
      event.isComposing ||
      event.keyCode === COMPOSITION_KEY
    )
      return
    event.preventDefault()
    send({ type: 'Submitted' })
  }
  const agent = {
    label: 'Agent',
    value: model.agentName || task.defaultAgent,
    onInput: (text: string) => send({ type: 'ChoseAgent', text }),
  }
  return html`<form class="reply stack" @submit=${submitted(() => send({ type: 'Submitted' }))}>
    ${laneOf(task.status) === 'ready' ? select(agent, agentChoices(model.agents)) : nothing}
    <textarea
      id="chat-draft"
      rows="2"
      aria-label="Message"
      placeholder="Write a message"
      .value=${live(model.draft)}
      @input=${typed((text) => send({ type: 'Typed', text }))}
      @keydown=${onKey}
    ></textarea>
    <div class="row">
      ${withdrawButton(model, task, () => send({ type: 'ClickedWithdraw' }))}
      <span class="hint grow">Enter sends. Shift+Enter breaks a line.</span>
      ${actionButton(model, { label: 'Send', route: 'sendMessage', look: 'primary' })}
    </div>
    ${failure(failureOf(model, 'sendMessage', 'withdrawMessages'))}
  </form>`
}

const panes = (scene: Scene): TemplateResult => {
  const { model, task, conversation, send } = scene
  const bubbles = bubblesOf(conversation.messages.slice(-model.shown), task, model.activity.events)
  const card = needsCard(scene)
  const all = bubbles.filter(({ pane }) => pane === 'conversation')
  // The card says what the last notice or question says.
  const repeated =
    card === nothing ? null : all.findLast(({ kind, queued }) => !queued && kind !== 'reply')
  const left = all.filter((it) => it !== repeated || !['notice', 'question'].includes(it.kind))
  const notice = model.activity.events.findLast(({ metadata }) => metadata?.notice)
  return html`<div class="chat-body">
    <section class="card pane" aria-label="Conversation">
      <div class="pane-head">
        <h2>Conversation</h2>
        <span class="hint">${conversation.entryAgent}</span>
      </div>
      <follow-scroll class="feed" tabindex="0" role="group" aria-label="Messages">
        ${conversation.messages.length > model.shown ? html`<button @click=${() => send({ type: 'ClickedEarlier' })}>Show earlier messages</button>` : nothing}
        ${bubbleList(scene, left, 'Choose an agent and write the first message.')} ${card}
        ${indicator(model)}
      </follow-scroll>
      ${notice ? html`<p class="note">${notice.content}</p>` : nothing} ${composer(scene)}
    </section>
    <section class="card pane" aria-label="Agent Collaboration">
      <div class="pane-head"><h2>Agent Collaboration</h2></div>
      <follow-scroll class="feed" tabindex="0" role="group" aria-label="Handoffs">
        ${bubbleList(
          scene,
          bubbles.filter(({ pane }) => pane === 'collaboration'),
          'When agents hand work to one another, their prompts and replies show here.',
        )}
      </follow-scroll>
    </section>
  </div>`
}

const page = (scene: Scene): TemplateResult => {
  const { model, task, conversation, context, send } = scene
  return html`<header class="task-head">
      <div class="page-head">
        ${taskTitle(task, 'Chat')}
        <div class="row">
          ${task.busy && allows(task, 'cancel') ? actionButton(model, { label: 'Stop', route: 'cancelTask', onClick: () => send({ type: 'ClickedStop' }) }) : nothing}
          ${actionButton(model, { label: 'New Conversation', route: 'createTask', onClick: () => send({ type: 'ClickedNewConversation' }) })}
        </div>
      </div>
      ${infoBar(conversation, task, statusOf(model), context.nowMs)} ${pipelineBar(conversation)}
      ${failure(failureOf(model, 'cancelTask', 'createTask'))}
    </header>
    ${panes(scene)}`
}

export const chatView = (model: Model, context: Context, send: Send<Msg>): TemplateResult =>
  html`${remoteView(model.task, (task) => remoteView(model.conversation, (conversation) => page({ model, task, conversation, context, send })))}`
