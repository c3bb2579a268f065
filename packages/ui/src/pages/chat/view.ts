import type { Conversation, Task } from '@baton/shared'
import { allows } from '@baton/shared/internal'
import { html, nothing } from 'lit'
import { actionFailure, remoteView } from '../../controls/index.js'
import type { TaskProps, View, ViewProps } from '../../core/index.js'
import { statusOf } from '../../features/chat/update-conversation.js'
import { infoBar, pipelineBar } from '../../features/chat/view-bars.js'
import { chatComposer } from '../../features/chat/view-composer.js'
import { conversationView, newConversationButton } from '../../features/chat/view-conversation.js'
import { cancelButton, cancelRoutes } from '../../features/runs/view-cancel.js'
import { taskTitle } from '../../features/tasks/view.js'
import { attentionCard } from '../attention/view.js'
import type { Model, Msg } from './update.js'

/** The message box itself answers a single question, and continues after a reply or a failure. */
const needsCard = (task: Task): boolean =>
  task.status.type === 'awaiting_input'
    ? task.status.questions.length !== 1
    : !allows(task, 'start')

const page = (props: TaskProps<Model, Msg>, conversation: Conversation): View => {
  const { model, task, context } = props
  const chat = { ...props, conversation, activity: model.activity.events }
  const card = needsCard(task) ? attentionCard(props) : nothing
  return html`<header class="task-head stack">
      <div class="page-head">
        ${taskTitle(task, 'Chat')}
        <div class="row">
          ${task.busy ? cancelButton(props, 'Stop') : nothing} ${newConversationButton(chat)}
        </div>
      </div>
      ${infoBar(conversation, task, statusOf(model), context.nowMs)} ${pipelineBar(conversation)}
      ${actionFailure(model, ...cancelRoutes, 'createTask')}
    </header>
    ${conversationView(chat, card, chatComposer(props))}`
}

export const chatView = (props: ViewProps<Model, Msg>): View =>
  remoteView(props.model.task, (task) =>
    remoteView(props.model.conversation, (conversation) => page({ ...props, task }, conversation)),
  )
