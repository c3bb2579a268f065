// A task's Chat tab.
import { limits } from '@baton/shared/internal'
import type { PartMsg, RuntimeMsg, Update } from '../../core/update.js'
import { noAgents, receiveAgents } from '../../features/agents/choices.js'
import { openCreatedChat } from '../../features/chat/new-chat.js'
import * as Composer from '../../features/chat/update-composer.js'
import * as Conversation from '../../features/chat/update-conversation.js'
import * as Activity from '../../features/handoffs/update-activity.js'
import * as Cancel from '../../features/runs/update-cancel.js'
import { initTask, receiveForTask } from '../../features/tasks/live-task.js'
import { receiversOf, updatePart } from '../../features/tasks/parts.js'
import type { MessagesOf, ModelOf } from '../../features/tasks/parts.js'
import * as Attention from '../attention/update.js'

const parts = { Activity, Attention, Cancel, Composer, Conversation }

export type Model = ModelOf<typeof parts>
export type Messages = MessagesOf<typeof parts>
export type Msg = PartMsg<Messages>

export const init = (id: string): Model => ({
  ...initTask(id),
  ...noAgents,
  ...Attention.init,
  ...Composer.init,
  ...Conversation.init,
  activity: Activity.emptyActivity(limits.pageItems),
})

export const keepDrafts = ({ id, messageDraft, action }: Model): Model =>
  action?.type === 'pending' ? init(id) : { ...init(id), messageDraft }

export const update = (model: Model, msg: Msg): Update<Model> =>
  updatePart<Model, Messages>(parts, model, msg)

const receivers = [...receiversOf<Model>(parts), receiveAgents, openCreatedChat]

export const receive = (model: Model, msg: RuntimeMsg): Update<Model> =>
  receiveForTask(model, msg, receivers)
