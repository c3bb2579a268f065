// A task's Overview tab.
import type { MsgOf, Receiver } from '../../core/index.js'
import { loadAgents, noAgents, receiveAgents } from '../../features/agents/choices.js'
import * as Fork from '../../features/forks/fork-form.js'
import * as Activity from '../../features/handoffs/activity.js'
import * as Timeline from '../../features/handoffs/timeline.js'
import * as Planning from '../../features/planning/plan.js'
import * as Repository from '../../features/repositories/repository.js'
import * as Cancel from '../../features/runs/cancel.js'
import * as Start from '../../features/runs/start.js'
import * as Header from '../../features/tasks/header.js'
import { initTask, taskPage, type ModelOf } from '../../features/tasks/live-task.js'
import * as Transfer from '../../features/transfer/export.js'
import { loadWorkflows } from '../../features/workflows/update-catalog.js'
import * as Phases from '../../features/workflows/update-phases.js'
import * as Attention from '../attention.js'
import * as MessageBox from '../message-box.js'

const features = [
  Activity,
  Attention,
  Cancel,
  Fork,
  Header,
  Phases,
  Planning,
  Repository,
  Start,
  Timeline,
  Transfer,
  ...MessageBox.features,
]

type Tables = (typeof features)[number]['handlers']
export type Model = ModelOf<Tables>
export type Msg = MsgOf<Tables>

export const init = (id: string): Model => ({
  ...initTask(id),
  ...noAgents,
  ...Attention.init,
  ...MessageBox.init,
  ...Fork.init,
  ...Header.init,
  ...Phases.init,
  ...Planning.init,
  ...Repository.init,
  ...Start.init,
  ...Timeline.init,
  activity: Activity.emptyActivity(),
})

/** Nothing is kept while a request is pending, or the text that it sent would come back. */
export const keepDrafts = (model: Model): Model => {
  const { id, action, prompt, planDraft, forkDraft } = model
  if (action?.type === 'pending') return init(id)
  const drafts = { ...MessageBox.draftsOf(model), prompt, planDraft, forkDraft }
  const { answers, ticked } = model.attention
  const attention = { ...Attention.init.attention, answers, ticked }
  const expandedEvents = new Set(forkDraft ? [forkDraft.seq] : [])
  return { ...init(id), ...drafts, attention, expandedEvents, optionsOpen: prompt !== '' }
}

const loadRepository: Receiver<Model> = (model, msg) => {
  const repo = Repository.repoToLoad(model, msg)
  return [{}, repo ? [loadAgents(repo), loadWorkflows(repo), Repository.inspectRepo(repo)] : []]
}

export const { update, receive } = taskPage<Model>(features, receiveAgents, loadRepository)
