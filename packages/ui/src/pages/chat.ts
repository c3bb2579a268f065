import type { Conversation, Task } from '@baton/shared'
import { allows, limits } from '@baton/shared/internal'
import { html, nothing } from 'lit'
import { actionFailure, remoteView } from '../controls/index.js'
import type { MsgOf, TaskProps, View, ViewProps } from '../core/index.js'
import { noAgents, receiveAgents } from '../features/agents/choices.js'
import { infoBar, pipelineBar } from '../features/chat/bars.js'
import * as Composer from '../features/chat/composer.js'
import * as Messages from '../features/chat/conversation.js'
import * as Activity from '../features/handoffs/activity.js'
import * as Cancel from '../features/runs/cancel.js'
import { taskTitle } from '../features/tasks/header.js'
import { initTask, taskPage, type ModelOf } from '../features/tasks/live-task.js'
import * as Attention from './attention.js'

const features = [Activity, Attention, Cancel, Composer, Messages]

type Tables = (typeof features)[number]['handlers']
export type Model = ModelOf<Tables>
type Msg = MsgOf<Tables>

export const init = (id: string): Model => ({
  ...initTask(id),
  ...noAgents,
  ...Attention.init,
  ...Composer.init,
  ...Messages.init,
  activity: Activity.emptyActivity(limits.pageItems),
})

export const keepDrafts = ({ id, messageDraft, action }: Model): Model =>
  action?.type === 'pending' ? init(id) : { ...init(id), messageDraft }

export const { update, receive } = taskPage<Model>(
  features,
  receiveAgents,
  Messages.openCreatedChat,
)

/** The message box itself answers a single question, and continues after a reply or a failure. */
const needsCard = (task: Task): boolean =>
  task.status.type === 'awaiting_input'
    ? task.status.questions.length !== 1
    : !allows(task, 'start')

const page = (props: TaskProps<Model, Msg>, conversation: Conversation): View => {
  const { model, task } = props
  const chat = { ...props, conversation, activity: model.activity.events }
  const card = needsCard(task) ? Attention.view(props) : nothing
  return html`<header class="task-head stack">
      <div class="page-head">
        ${taskTitle(task, 'Chat')}
        <div class="row">
          ${task.busy ? Cancel.view(props, 'Stop') : nothing}
          ${Messages.newConversationButton(chat)}
        </div>
      </div>
      ${infoBar(chat, Messages.statusOf(model))} ${pipelineBar(conversation)}
      ${actionFailure(model, 'cancelTask', 'createTask')}
    </header>
    ${Messages.view(chat, card, Composer.chatView(props))}`
}

export const view = (props: ViewProps<Model, Msg>): View =>
  remoteView(props.model.task, (task) =>
    remoteView(props.model.conversation, (conversation) => page({ ...props, task }, conversation)),
  )
