// A task's Chat tab.
import { limits } from '@baton/shared/internal'
import type { MsgOf, Receiver } from '../../core/index.js'
import { loadAgents, noAgents, receiveAgents } from '../../features/agents/choices.js'
import * as Messages from '../../features/chat/conversation.js'
import * as Activity from '../../features/handoffs/activity.js'
import * as Repository from '../../features/repositories/repository.js'
import * as Cancel from '../../features/runs/cancel.js'
import { initTask, taskPage, type ModelOf } from '../../features/tasks/live-task.js'
import * as Attention from '../attention.js'
import * as MessageBox from '../message-box.js'

const features = [Activity, Attention, Cancel, Messages, Repository, ...MessageBox.features]

type Tables = (typeof features)[number]['handlers']
export type Model = ModelOf<Tables>
export type Msg = MsgOf<Tables>

export const init = (id: string): Model => ({
  ...initTask(id),
  ...noAgents,
  ...Attention.init,
  ...MessageBox.init,
  ...Messages.init,
  ...Repository.init,
  activity: Activity.emptyActivity(limits.pageItems),
})

export const keepDrafts = (model: Model): Model =>
  model.action?.type === 'pending'
    ? init(model.id)
    : { ...init(model.id), ...MessageBox.draftsOf(model) }

const loadRepository: Receiver<Model> = (model, msg) => {
  const repo = Repository.repoToLoad(model, msg)
  return [{}, repo ? [loadAgents(repo), Repository.inspectRepo(repo)] : []]
}

export const { update, receive } = taskPage<Model>(
  features,
  receiveAgents,
  loadRepository,
  Messages.openCreatedChat,
)
