// The centre of the workspace: the transcript, or the chat's two panes.
import type { Conversation, HandoffRecord } from '@baton/shared'
import { allows } from '@baton/shared/internal'
import { html, nothing } from 'lit'
import { button, remoteView } from '../../controls/index.js'
import { type TaskProps, type View } from '../../core/index.js'
import { attachmentChip } from '../../features/attachments/attachments.js'
import { infoBar, pipelineBar } from '../../features/chat/bars.js'
import { soleQuestion } from '../../features/chat/composer.js'
import { statusOf } from '../../features/chat/conversation.js'
import { transcriptOf } from '../../features/chat/transcript.js'
import { composerView } from '../../features/chat/view-composer.js'
import { newConversationButton, panesView } from '../../features/chat/view-conversation.js'
import { transcriptView } from '../../features/chat/view-transcript.js'
import { forkNotice, forkView } from '../../features/forks/view-fork-form.js'
import { activityFolds } from '../../features/handoffs/folds.js'
import { readingsView } from '../../features/handoffs/view-readings.js'
import { view as planView } from '../../features/planning/view-plan.js'
import { trustNotice } from '../../features/repositories/repository.js'
import { changedFiles } from '../../features/review/summary.js'
import { isRewound } from '../../features/rewind/rewind.js'
import { rewindButton, rewindNotice } from '../../features/rewind/view.js'
import { isFirstStart, showsStart } from '../../features/runs/start.js'
import { costNote } from '../../features/runs/view-launch.js'
import { queuedNotice, startView } from '../../features/runs/view-start.js'
import { behindNotice, uncommittedNotice } from '../../features/worktrees/view.js'
import type { Model, Msg } from './update.js'
import { attentionView } from './view-attention.js'
import { dependenciesView, partOfNotice } from '../../features/dependencies/view-dependencies.js'
import { splitView } from '../../features/dependencies/view-split.js'
import { outcomeView } from './view-outcome.js'

type Props = TaskProps<Model, Msg>

export const handoffActions = (
  props: Props,
  record: HandoffRecord,
  index: number,
  key: number,
): View =>
  html`<div class="row handoff-actions">
    ${forkView(props, record, index, key)} ${rewindButton(props, index)}
  </div>`

export const handoffExtras =
  (props: Props) =>
  (record: HandoffRecord, index: number, key: number): View => {
    const { startedAt, snapshots, provider } = record
    // An agent inside an event-stream program has no snapshots, and cannot run alone.
    if (startedAt !== null && snapshots.before === null && provider === 'event-stream')
      return nothing
    return html`${changedFiles(props.task, index, record)}
    ${handoffActions(props, record, index, key)}`
  }

/** What stays in sight, above the message box. */
const standing = (props: Props): View => {
  const { model, task, context } = props
  const running = task.openHandoffs.map(
    ({ handoffIndex }) => task.agentChain[handoffIndex]?.provider,
  )
  return html`${readingsView(model.activity.readings, task, context.nowMs)}
  ${task.budget.maxCostUsd === null ? nothing : costNote(model, running)}
  ${isRewound(task) ? rewindNotice(props) : nothing}`
}

/** What the task began from. The description is left out once it is the first message. */
const opening = (props: Props, { messages }: Conversation): View => {
  const { model, task } = props
  const uncommitted = task.base?.leftOut ?? model.repo?.uncommitted
  const isSaid =
    messages[0]?.kind === 'message' && messages[0].text.trim() === task.description.trim()
  const files = task.attachments.filter(({ filename }) => !model.messageFiles.includes(filename))
  return html`${forkNotice(task)} ${partOfNotice(task)}
  ${uncommitted ? uncommittedNotice(uncommitted, task.base !== null) : nothing}
  ${behindNotice(task)}
  ${isSaid || task.isChat ? nothing : html`<section class="block said" data-activity-type="user" aria-label="Description"><p class="plain tall" tabindex="0">${task.description}</p></section>`}
  ${files.length > 0 ? html`<div class="row">${files.map((file) => attachmentChip(props, file))}</div>` : nothing}`
}

const story = (props: Props, conversation: Conversation): View => {
  const { model, task, context, send } = props
  const { activity, messagesShown } = model
  const rows = transcriptOf(task, conversation.messages.slice(-messagesShown), activity.events)
  const parts = {
    task,
    context,
    folds: activityFolds(props),
    isOpen: (key: number) => model.expandedEvents.has(key),
    toggle: (seq: number) => send({ type: 'ToggleEventExpanded', seq }),
    handoffExtras: handoffExtras(props),
  }
  const isPlanNext = isFirstStart(task) || model.planDraft !== null
  return html`${opening(props, conversation)} ${isPlanNext ? nothing : planView(props)}
  ${conversation.messages.length > messagesShown ? button('Show earlier messages', () => send({ type: 'ClickedEarlier' }), { look: 'quiet' }) : nothing}
  ${activity.hasEarlier ? button('Show earlier activity', () => send({ type: 'ClickedEarlierActivity' }), { look: 'quiet' }) : nothing}
  ${remoteView(activity.status, () => transcriptView(parts, rows))}
  ${isPlanNext ? planView(props) : nothing} ${splitView(props)} ${trustNotice(props)}
  ${queuedNotice(task, context)} ${isRewound(task) ? nothing : rewindNotice(props)}
  ${attentionView(props)} ${dependenciesView(props)} ${outcomeView(props)} ${startView(props)}`
}

export const transcriptPane = (props: Props): View => {
  const { model, task } = props
  return html`<section class="transcript" aria-label="Transcript">
    <follow-scroll
      class="feed stack"
      tabindex="0"
      role="region"
      aria-label="Activity"
      data-place="transcript ${task.id}"
      >${remoteView(model.conversation, (conversation) => story(props, conversation))}</follow-scroll
    >
    ${composerView(props, { isChat: false, above: standing(props), hasStartForm: showsStart(model, task) })}
  </section>`
}

/** The message box itself answers a single plain question, and continues after a reply or a failure. */
const needsCard = ({ model, task }: Props): boolean => {
  if (task.status.type !== 'awaiting_input')
    return !allows(task, 'start') || task.workflow?.stage === 'stopped'
  const sole = soleQuestion(task)
  const hasDraft = Object.keys(model.attention.answers).some((key) =>
    key.startsWith(`${sole?.questionId}.`),
  )
  return (
    !sole || hasDraft || Boolean(sole.options[0]?.options.length) || task.permissions.length > 0
  )
}

export const chatPanes = (props: Props): View =>
  remoteView(props.model.conversation, (conversation) => {
    const { model, task } = props
    const chat = {
      ...props,
      conversation,
      activity: model.activity.events,
      folds: activityFolds(props),
      openingExtras: (handoffIndex: number) => rewindButton(props, handoffIndex, 'quiet'),
    }
    const card = html`${needsCard(props) ? attentionView(props) : nothing}
    ${dependenciesView(props)}
    ${isFirstStart(task) && !model.workflowName && !model.prompt ? nothing : startView(props)}`
    const composer = composerView(props, {
      isChat: true,
      above: standing(props),
      hasStartForm: false,
    })
    return html`<div class="stack chat">
      <div class="row">
        ${infoBar(chat, statusOf(model))} ${pipelineBar(conversation, task)}
        <span class="push">${newConversationButton(chat)}</span>
      </div>
      ${trustNotice(props)} ${isRewound(task) ? nothing : rewindNotice(props)}
      ${panesView(chat, { card, repeatsLast: needsCard(props) }, composer)}
    </div>`
  })
