import { Task, type HistoryEvent, type KnownStreamEvent } from '@baton/shared'
import { limits } from '@baton/shared/internal'
import { settle } from '../../app/action.js'
import { blankBudget } from '../../app/budget-form.js'
import { mergeBy } from '../../app/by-key.js'
import { call, type Cmd, type News, type Reply, type Update } from '../../app/commands.js'
import { isForTask, withEvent, withLoaded, withTask } from '../../app/live-task.js'
import { fromResult, mapRemote, valueOf } from '../../app/remote.js'
import * as Needs from '../../parts/needs/update.js'
import type { Model } from './model.js'
import { loadActivity, onActivityPage, withActivity } from '../../app/activity-window.js'
import { loadPhases, onPhaseEvents, withPhaseEvent, withPhases } from './update-phases.js'
import { taskPath } from '../../app/route.js'

const loadTask = (id: string): Cmd => call('getTask', { params: { id } })

const loadHistory = (id: string, cursor?: string): Cmd =>
  call('history', { params: { id }, query: { cursor, limit: limits.pageItems } })

const loadRepo = (repo: string): readonly Cmd[] => [
  call('listAgents', { query: { repo } }),
  call('listWorkflows', { query: { repo } }),
  call('inspectRepo', { query: { path: repo } }),
]

const withHistory = (model: Model, events: readonly HistoryEvent[]): Model => ({
  ...model,
  history: mergeBy(({ seq }) => seq, model.history, events),
})

/** Clears what a request has sent, but not what the user has typed since. */
const clearSent =
  (reply: Reply) =>
  (model: Model): Model => {
    switch (reply.route) {
      case 'sendMessage': {
        const { text } = reply.request.body
        return model.reply.startsWith(text)
          ? { ...model, reply: model.reply.slice(text.length) }
          : model
      }
      case 'putPlan':
        return { ...model, planDraft: null }
      case 'startTask':
        return { ...model, prompt: '', budget: blankBudget, unattended: false, optionsOpen: false }
      default:
        return model
    }
  }

const onData = (model: Model, reply: Reply): Update<Model> => {
  switch (reply.route) {
    case 'getTask': {
      const task = valueOf(fromResult(reply.result))
      return [withLoaded(model, reply.result), task && model.stale ? loadRepo(task.repo) : []]
    }
    case 'history': {
      const page = valueOf(fromResult(reply.result))
      const historyStatus = mapRemote(fromResult(reply.result), () => null)
      return [
        withHistory({ ...model, historyStatus }, page?.items ?? []),
        page?.next ? [loadHistory(model.id, page.next)] : [],
      ]
    }
    case 'phases': {
      const page = valueOf(fromResult(reply.result))
      return [
        { ...model, phases: withPhases(model.phases, page?.items ?? []) },
        page?.next ? [loadPhases(model.id, page.next)] : [],
      ]
    }
    case 'listWorkflows':
      return [
        { ...model, workflows: valueOf(fromResult(reply.result))?.items ?? model.workflows },
        [],
      ]
    case 'activity':
      if (reply.request.query?.phaseIndex !== undefined)
        return [{ ...model, phases: onPhaseEvents(model.phases, reply) }, []]
      return [{ ...model, activity: onActivityPage(model.activity, reply) }, []]
    case 'listAgents': {
      const list = valueOf(fromResult(reply.result))
      return [list ? { ...model, agents: list.items, skipped: list.skipped } : model, []]
    }
    case 'inspectRepo':
      return [{ ...model, repo: valueOf(fromResult(reply.result)) }, []]
    case 'forkTask':
      return reply.result._tag === 'Left'
        ? [model, []]
        : [
            { ...model, forkDraft: null },
            [{ type: 'Navigate', path: taskPath(reply.result.right.id) }],
          ]
    case 'exportTask':
    case 'report': {
      if (reply.result._tag === 'Left') return [model, []]
      const { right } = reply.result
      const [ending, text] =
        'markdown' in right ? ['md', right.markdown] : ['json', JSON.stringify(right)]
      return [
        model,
        [{ type: 'SaveFile', filename: `baton-${model.id.slice(0, 8)}.${ending}`, text }],
      ]
    }
    case 'trustRepo':
      return [model, loadRepo(reply.request.body.path)]
    case 'deleteTask':
      return reply.result._tag === 'Left'
        ? [model, []]
        : [
            model,
            [
              { type: 'Announce', text: `The task is deleted. ${reply.result.right.detail}` },
              { type: 'Navigate', path: '/' },
            ],
          ]
    default:
      return [
        reply.result._tag === 'Right' && Task.is(reply.result.right)
          ? withTask(model, reply.result.right)
          : model,
        [],
      ]
  }
}

const onEvent = (model: Model, event: KnownStreamEvent): Update<Model> => {
  if (event.kind === 'activity')
    return [
      {
        ...model,
        activity: withActivity(model.activity, [event.data]),
        phases: withPhaseEvent(model.phases, event.data),
      },
      [],
    ]
  if (event.kind === 'phase')
    return [{ ...model, phases: withPhases(model.phases, [event.data]) }, []]
  if (event.kind !== 'history') return [withEvent(model, event), []]
  const { eventType, data } = event.data
  const hasNewParts = ['planning_completed', 'plan_edited', 'workflow_started'].includes(eventType)
  // A stop or a resume changes all the open phases at once, with no event for each.
  const stops =
    eventType === 'task_resumed' || ['cancelled', 'failed', 'completed'].includes(data.to ?? '')
  const firstOpen = stops
    ? model.phases.items.find(({ status }) => status !== 'completed')
    : undefined
  return [
    withHistory(model, [event.data]),
    [
      ...(hasNewParts ? [loadTask(model.id)] : []),
      ...(firstOpen ? [loadPhases(model.id, String(firstOpen.phaseIndex))] : []),
    ],
  ]
}

export const onNews = (model: Model, news: News): Update<Model> => {
  const { id } = model
  switch (news.type) {
    case 'Connected':
      return [
        { ...model, stale: true },
        [loadTask(id), loadHistory(id), loadPhases(id), loadActivity(id, model.activity)],
      ]
    case 'Streamed':
      return news.event.taskId === id ? onEvent(model, news.event) : [model, []]
    case 'Uploaded':
      return [{ ...model, uploading: false }, []]
    case 'Ticked':
    case 'Recalled':
      return [model, []]
    case 'Replied':
      return isForTask(news, id)
        ? onData(
            settle({ ...model, needs: Needs.onReply(model.needs, news) }, news, clearSent(news)),
            news,
          )
        : [model, []]
  }
}
