import type { Conversation, PhaseEvent } from '@baton/shared'
import { html, nothing } from 'lit'
import { actionButton, button, repeatBy } from '../../controls/index.js'
import type { TaskProps, View } from '../../core/index.js'
import { bubblesOf, type Bubble } from './bubbles.js'
import { statusOf, type Model, type Msg } from './update-conversation.js'
import { bubbleView } from './view-bubble.js'

interface Props extends TaskProps<Model, Msg> {
  readonly conversation: Conversation
  readonly activity: readonly PhaseEvent[]
}

const bubbleList = (props: Props, bubbles: readonly Bubble[], empty: string): View =>
  bubbles.length === 0
    ? html`<p class="empty">${empty}</p>`
    : repeatBy('key', bubbles, (bubble) => bubbleView(props, bubble))

/** The live region is always there, since screen readers announce only what is added to one. */
const indicator = (model: Model): View =>
  html`<div aria-live="polite">
    ${
      statusOf(model) === 'partial'
        ? html`<p class="partial-execution-indicator" role="status">
            <span>.</span><span>.</span><span>.</span>awaiting your response
          </p>`
        : nothing
    }
  </div>`

export const newConversationButton = ({ model, send }: Props): View => {
  const onClick = (): void => send({ type: 'ClickedNewConversation' })
  return actionButton(model, { label: 'New Conversation', route: 'createTask', onClick })
}

/** The two panes. `card` is what the task needs from the user, if it needs anything. */
export const conversationView = (props: Props, card: View, composer: View): View => {
  const { model, task, conversation, activity, send } = props
  const bubbles = bubblesOf(conversation.messages.slice(-model.messagesShown), task, activity)
  const all = bubbles.filter(({ pane }) => pane === 'conversation')
  // The card repeats the last notice or question, so that bubble is left out.
  const repeated =
    card === nothing ? null : all.findLast(({ kind, queued }) => !queued && kind !== 'reply')
  const shown = all.filter((it) => it !== repeated || !['notice', 'question'].includes(it.kind))
  const handoffs = bubbles.filter(({ pane }) => pane === 'collaboration')
  const notice = activity.findLast(({ metadata }) => metadata?.notice)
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
