// A task's Overview tab.
import { successOf } from '../../core/remote.js'
import { isReply, type PartMsg, type RuntimeMsg, type Update } from '../../core/update.js'
import { loadAgents, noAgents, receiveAgents } from '../../features/agents/choices.js'
import * as Attachments from '../../features/attachments/update.js'
import * as Composer from '../../features/chat/update-composer.js'
import * as Fork from '../../features/forks/update-form.js'
import * as Activity from '../../features/handoffs/update-activity.js'
import * as Timeline from '../../features/handoffs/update-timeline.js'
import * as Planning from '../../features/planning/update.js'
import * as Repository from '../../features/repositories/update.js'
import * as Cancel from '../../features/runs/update-cancel.js'
import * as Start from '../../features/runs/update-start.js'
import { initTask, receiveForTask } from '../../features/tasks/live-task.js'
import { receiversOf, updatePart } from '../../features/tasks/parts.js'
import type { MessagesOf, ModelOf } from '../../features/tasks/parts.js'
import * as Tasks from '../../features/tasks/update.js'
import * as Transfer from '../../features/transfer/update.js'
import { loadWorkflows } from '../../features/workflows/update-catalog.js'
import * as Phases from '../../features/workflows/update-phases.js'
import * as Attention from '../attention/update.js'

const parts = {
  Activity,
  Attachments,
  Attention,
  Cancel,
  Composer,
  Fork,
  Phases,
  Planning,
  Repository,
  Start,
  Tasks,
  Timeline,
  Transfer,
}

export type Model = ModelOf<typeof parts>
export type Messages = MessagesOf<typeof parts>
export type Msg = PartMsg<Messages>

export const init = (id: string): Model => ({
  ...initTask(id),
  ...noAgents,
  ...Attachments.init,
  ...Attention.init,
  ...Composer.init,
  ...Fork.init,
  ...Phases.init,
  ...Planning.init,
  ...Repository.init,
  ...Start.init,
  ...Tasks.init,
  ...Timeline.init,
  activity: Activity.emptyActivity(),
})

/** Nothing is kept while a request is pending, or the text that it sent would come back. */
export const keepDrafts = (model: Model): Model => {
  const { id, action, messageDraft, prompt, planDraft, forkDraft } = model
  if (action?.type === 'pending') return init(id)
  return {
    ...init(id),
    messageDraft,
    prompt,
    planDraft,
    forkDraft,
    expandedEvents: new Set(forkDraft ? [forkDraft.seq] : []),
    optionsOpen: prompt !== '',
    attention: { ...Attention.init.attention, answers: model.attention.answers },
  }
}

export const update = (model: Model, msg: Msg): Update<Model> =>
  updatePart<Model, Messages>(parts, model, msg)

/** Loads what depends on the repository: after each connection, and once it has been trusted. */
const loadRepository = (model: Model, msg: RuntimeMsg): Update<Model> => {
  const task = isReply(msg, 'getTask') && model.stale ? successOf(msg.result) : null
  const repo = isReply(msg, 'trustRepo') ? msg.request.body.path : task?.repo
  return [model, repo ? [loadAgents(repo), loadWorkflows(repo), Repository.inspectRepo(repo)] : []]
}

const receivers = [...receiversOf<Model>(parts), receiveAgents, loadRepository]

export const receive = (model: Model, msg: RuntimeMsg): Update<Model> =>
  receiveForTask(model, msg, receivers)
