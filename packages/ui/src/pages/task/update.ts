// A task's Overview tab.
import { isReply, successOf, type MsgOf, type RuntimeMsg, type Update } from '../../core/index.js'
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
import { initTask } from '../../features/tasks/live-task.js'
import { taskPage, type ModelOf } from '../../features/tasks/page.js'
import * as Tasks from '../../features/tasks/update.js'
import * as Transfer from '../../features/transfer/update.js'
import { loadWorkflows } from '../../features/workflows/update-catalog.js'
import * as Phases from '../../features/workflows/update-phases.js'
import * as Attention from '../attention/update.js'

const features = [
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
]

type Tables = (typeof features)[number]['handlers']
export type Model = ModelOf<Tables>
export type Msg = MsgOf<Tables>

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

/** Loads what depends on the repository: after each connection, and once it has been trusted. */
const loadRepository = (model: Model, msg: RuntimeMsg): Update<Model> => {
  const task = isReply(msg, 'getTask') && model.stale ? successOf(msg.result) : null
  const repo = isReply(msg, 'trustRepo') ? msg.request.body.path : task?.repo
  return [model, repo ? [loadAgents(repo), loadWorkflows(repo), Repository.inspectRepo(repo)] : []]
}

export const { update, receive } = taskPage<Model>(features, receiveAgents, loadRepository)
