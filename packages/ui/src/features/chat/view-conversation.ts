import type { Conversation, PhaseEvent } from '@baton/shared'
import { html, nothing } from 'lit'
import { actionButton, button } from '../../controls/index.js'
import type { MsgOf, TaskProps, View } from '../../core/index.js'
import { bubblesOf, type Bubble } from './bubbles.js'
import { statusOf, type handlers, type Model } from './conversation.js'
import { bubblesView, type BubbleProps } from './view-bubble.js'

interface Props extends TaskProps<Model, MsgOf<typeof handlers>>, BubbleProps {
  readonly conversation: Conversation
  readonly activity: readonly PhaseEvent[]
}

const bubbleList = (props: Props, bubbles: readonly Bubble[], empty: string): View =>
  bubbles.length === 0 ? html`<p class="empty">${empty}</p>` : bubblesView(props, bubbles)

const awaitingResponse = html`<p class="partial-execution-indicator" role="status">
  <span>.</span><span>.</span><span>.</span>awaiting your response
</p>`

/** The live region is always there, since screen readers announce only what is added to one. */
const indicator = (model: Model): View =>
  html`<div aria-live="polite">${statusOf(model) === 'partial' ? awaitingResponse : nothing}</div>`

export const newConversationButton = (props: Props): View => {
  const msg = { type: 'ClickedNewConversation' } as const
  return actionButton(props, { label: 'New Conversation', route: 'createTask', msg })
}

/** `card` is what the task needs from the user. It may repeat the last notice or question. */
export const panesView = (
  props: Props,
  { card, repeatsLast }: { card: View; repeatsLast: boolean },
  composer: View,
): View => {
  const { model, task, conversation, activity, send } = props
  const bubbles = bubblesOf(conversation.messages.slice(-model.messagesShown), task, activity)
  const all = bubbles.filter(({ pane }) => pane === 'conversation')
  const repeated = repeatsLast ? all.findLast(({ kind }) => kind !== 'reply') : null
  const shown = all.filter((it) => it !== repeated || !['notice', 'question'].includes(it.kind))
  const handoffs = bubbles.filter(({ pane }) => pane === 'collaboration')
  // An event-stream program has no bubble of its own, so its latest notice shows below the others.
  const notice = activity.findLast(
    ({ metadata, handoffIndex }) =>
      metadata?.notice && task.agentChain[handoffIndex ?? -1]?.provider === 'event-stream',
  )
  return html`<div class="chat-body">
    <section class="card pane" aria-label="Conversation">
      <div class="pane-head">
        <h2>Conversation</h2>
        <span class="hint">${conversation.entryAgent}</span>
      </div>
      <follow-scroll class="feed stack" tabindex="0" role="group" aria-label="Messages">
        ${conversation.messages.length > model.messagesShown ? button('Show earlier messages', () => send({ type: 'ClickedEarlier' })) : nothing}
        ${bubbleList(props, shown, 'Choose an agent and write the first message.')} ${card}
        ${indicator(model)}
      </follow-scroll>
      ${notice ? html`<p class="note">${notice.content}</p>` : nothing} ${composer}
    </section>
    <section class="card pane" aria-label="Agent Collaboration">
      <div class="pane-head"><h2>Agent Collaboration</h2></div>
      <follow-scroll class="feed stack" tabindex="0" role="group" aria-label="Handoffs">
        ${bubbleList(props, handoffs, 'When agents hand work to one another, their prompts and replies show here.')}
      </follow-scroll>
    </section>
  </div>`
}
