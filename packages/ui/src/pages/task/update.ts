// A task's workspace: its transcript or its chat, the message box, and the panel beside them.
import type { MsgOf, Receiver } from '../../core/index.js'
import { loadAgents, noAgents, receiveAgents } from '../../features/agents/choices.js'
import * as Attachments from '../../features/attachments/attachments.js'
import * as Composer from '../../features/chat/composer.js'
import * as Messages from '../../features/chat/conversation.js'
import * as Interrupt from '../../features/chat/interrupt.js'
import * as Pending from '../../features/chat/pending.js'
import * as Suggestions from '../../features/chat/suggestions.js'
import * as Dependencies from '../../features/dependencies/dependencies.js'
import * as Split from '../../features/dependencies/split.js'
import * as Fork from '../../features/forks/fork-form.js'
import * as Activity from '../../features/handoffs/activity.js'
import * as Timeline from '../../features/handoffs/timeline.js'
import * as Landing from '../../features/landing/landing.js'
import * as Picker from '../../features/models/picker.js'
import * as Access from '../../features/permissions/access.js'
import * as Planning from '../../features/planning/plan.js'
import * as Preview from '../../features/preview/preview.js'
import * as Repository from '../../features/repositories/repository.js'
import * as Changes from '../../features/review/changes.js'
import * as Comments from '../../features/review/comments.js'
import * as Diff from '../../features/review/diff.js'
import * as Merge from '../../features/review/merge.js'
import * as PullRequest from '../../features/review/pull-request.js'
import * as Rewind from '../../features/rewind/rewind.js'
import * as Cancel from '../../features/runs/cancel.js'
import * as Launch from '../../features/runs/launch.js'
import * as Start from '../../features/runs/start.js'
import * as Header from '../../features/tasks/header.js'
import * as Layout from '../../features/tasks/layout.js'
import { initTask, taskPage, type ModelOf } from '../../features/tasks/live-task.js'
import * as Transfer from '../../features/transfer/export.js'
import { loadWorkflows } from '../../features/workflows/update-catalog.js'
import * as Phases from '../../features/workflows/update-phases.js'
import * as Attention from './attention.js'
import { taskDrafts } from './drafts.js'
import * as Bisect from '../../features/bisect/bisect.js'
import * as Arrival from '../../features/search/arrival.js'

/** The layout comes first, because others ask it what shows. */
const features = [
  Layout,
  Access,
  Activity,
  Arrival,
  Attachments,
  Attention,
  Bisect,
  Cancel,
  Changes,
  Comments,
  Composer,
  Dependencies,
  Fork,
  Header,
  Interrupt,
  Landing,
  Launch,
  Merge,
  Messages,
  Pending,
  Phases,
  Picker,
  Planning,
  Preview,
  PullRequest,
  Repository,
  Rewind,
  Split,
  Start,
  Suggestions,
  Timeline,
  Transfer,
]

type Tables = (typeof features)[number]['handlers']
export type Model = ModelOf<Tables> & Arrival.Model
export type Msg = MsgOf<Tables>

export const init = (id: string): Model => ({
  ...initTask(id),
  ...noAgents,
  ...Layout.init,
  ...Access.init,
  ...Attachments.init,
  ...Attention.init,
  ...Bisect.init,
  ...Arrival.init,
  ...Changes.init,
  ...Comments.init,
  ...Composer.init,
  ...Dependencies.init,
  ...Fork.init,
  ...Header.init,
  ...Interrupt.init,
  ...Landing.init,
  ...Launch.init,
  ...Merge.init,
  ...Messages.init,
  ...Pending.init,
  ...Phases.init,
  ...Picker.init,
  ...Planning.init,
  ...Preview.init,
  ...PullRequest.init,
  ...Repository.init,
  ...Rewind.init,
  ...Split.init,
  ...Start.init,
  ...Suggestions.init,
  ...Timeline.init,
  activity: Activity.emptyActivity,
  diff: Diff.init(id),
})

export const drafts = taskDrafts(init(''))

const loadRepository: Receiver<Model> = (model, msg) => {
  const repo = Repository.repoToLoad(model, msg)
  return [{}, repo ? [loadAgents(repo), loadWorkflows(repo), Repository.inspectRepo(repo)] : []]
}

export const { update, receive } = taskPage<Model>(
  features,
  receiveAgents,
  loadRepository,
  Messages.openCreatedChat,
)
