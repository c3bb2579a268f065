// A task's Chat tab.
import { limits } from '@baton/shared/internal'
import type { MsgOf } from '../../core/index.js'
import { noAgents, receiveAgents } from '../../features/agents/choices.js'
import { openCreatedChat } from '../../features/chat/new-chat.js'
import * as Composer from '../../features/chat/update-composer.js'
import * as Conversation from '../../features/chat/update-conversation.js'
import * as Activity from '../../features/handoffs/update-activity.js'
import * as Cancel from '../../features/runs/update-cancel.js'
import { initTask } from '../../features/tasks/live-task.js'
import { taskPage, type ModelOf } from '../../features/tasks/page.js'
import * as Attention from '../attention/update.js'

const features = [Activity, Attention, Cancel, Composer, Conversation]

type Tables = (typeof features)[number]['handlers']
export type Model = ModelOf<Tables>
export type Msg = MsgOf<Tables>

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

export const { update, receive } = taskPage<Model>(features, receiveAgents, openCreatedChat)
