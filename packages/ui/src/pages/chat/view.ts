import type { Conversation, Task } from '@baton/shared'
import { allows } from '@baton/shared/internal'
import { html, nothing } from 'lit'
import { actionFailure, remoteView } from '../../controls/index.js'
import type { TaskProps, View, ViewProps } from '../../core/index.js'
import { infoBar, pipelineBar } from '../../features/chat/bars.js'
import { statusOf } from '../../features/chat/conversation.js'
import { composerView } from '../../features/chat/view-composer.js'
import { newConversationButton, panesView } from '../../features/chat/view-conversation.js'
import { activityFolds } from '../../features/handoffs/view-activity.js'
import { readingsView } from '../../features/handoffs/view-readings.js'
import { accessSelect } from '../../features/permissions/view-access.js'
import { trustNotice } from '../../features/repositories/repository.js'
import { isRewound } from '../../features/rewind/rewind.js'
import { rewindButton, rewindNotice } from '../../features/rewind/view.js'
import * as Cancel from '../../features/runs/cancel.js'
import { taskTitle } from '../../features/tasks/header.js'
import { attachCommand } from '../../features/terminal/view-attach.js'
import { attentionView } from '../view-attention.js'
import type { Model, Msg } from './update.js'

/** The message box itself answers a single plain question, and continues after a reply or a failure. */
const needsCard = (task: Task): boolean =>
  task.status.type === 'awaiting_input'
    ? task.status.questions.length !== 1 || Boolean(task.questionOptions[0]?.options.length)
    : !allows(task, 'start')

const page = (props: TaskProps<Model, Msg>, conversation: Conversation): View => {
  const { model, task, context } = props
  const chat = {
    ...props,
    conversation,
    activity: model.activity.events,
    folds: activityFolds(props),
    openingExtras: (handoffIndex: number) => rewindButton(props, handoffIndex, 'quiet'),
  }
  const card = needsCard(task) ? attentionView(props) : nothing
  const standing = html`${readingsView(model.activity.readings, task, context.nowMs)}
  ${isRewound(task) ? rewindNotice(props) : nothing}`
  return html`<header class="task-head stack">
      <div class="page-head">
        ${taskTitle(task, 'Chat')}
        <div class="row">
          ${task.busy ? Cancel.view(props) : nothing} ${newConversationButton(chat)}
        </div>
      </div>
      ${infoBar(chat, statusOf(model), html`${accessSelect(props)} ${attachCommand(task, context)}`)}
      ${pipelineBar(conversation, task)} ${trustNotice(props)}
      ${isRewound(task) ? nothing : rewindNotice(props)}
      ${actionFailure(model, 'cancelTask', 'createTask', 'trustRepo', 'deleteAttachment', 'setAccess', 'addRule')}
    </header>
    ${panesView(chat, card, composerView(props, 'Chat', standing))}`
}

export const view = (props: ViewProps<Model, Msg>): View =>
  remoteView(props.model.task, (task) =>
    remoteView(props.model.conversation, (conversation) => page({ ...props, task }, conversation)),
  )
