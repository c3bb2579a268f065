import { blankBudget } from '../../app/budget-form.js'
import { toggle } from '../../app/by-key.js'
import type { Update } from '../../app/commands.js'
import { awaitingTask } from '../../app/live-task.js'
import { loading } from '../../app/remote.js'
import * as Needs from '../../parts/needs/update.js'
import type { Msg } from './messages.js'
import type { Model } from './model.js'
import { updateTask } from './update-actions.js'
import { emptyWindow, updateActivity } from '../../app/activity-window.js'
import { onNews } from './update-news.js'
import { noPhases, updatePhases } from './update-phases.js'

const HISTORY_ROWS = 300

export const init = (id: string): Model => ({
  ...awaitingTask(id),
  history: [],
  historyStatus: loading,
  historyShown: HISTORY_ROWS,
  expandedEvents: new Set(),
  activity: emptyWindow,
  phases: noPhases,
  workflows: [],
  workflowName: '',
  cast: {},
  agents: [],
  skipped: [],
  repo: null,
  needs: Needs.init,
  reply: '',
  prompt: '',
  agentName: '',
  plannerName: 'planner',
  forkDraft: null,
  planDraft: null,
  budget: blankBudget,
  unattended: false,
  optionsOpen: false,
  confirmingDelete: false,
  uploading: false,
  action: null,
})

export const draftsOf = ({
  id,
  reply,
  prompt,
  planDraft,
  forkDraft,
  needs,
  action,
}: Model): Model =>
  action?.type === 'pending'
    ? init(id)
    : {
        ...init(id),
        reply,
        prompt,
        planDraft,
        forkDraft,
        expandedEvents: new Set(forkDraft ? [forkDraft.seq] : []),
        optionsOpen: prompt !== '',
        needs: { ...Needs.init, answers: needs.answers },
      }

/** Opens a handoff's rows in the timeline, and goes to the first. */
const showHandoff = (model: Model, index: number): Update<Model> => {
  const { history } = model
  const rows = history.filter(
    ({ eventType, data }) =>
      eventType.startsWith('agent_handoff_') && data.handoffIndex === String(index),
  )
  const [first] = rows
  if (!first) return [model, []]
  const expandedEvents = new Set([...model.expandedEvents, ...rows.map(({ seq }) => seq)])
  const historyShown = Math.max(model.historyShown, history.length - history.indexOf(first))
  return [{ ...model, expandedEvents, historyShown }, [{ type: 'Focus', id: `event-${first.seq}` }]]
}

export const update = (model: Model, msg: Msg): Update<Model> => {
  switch (msg.type) {
    case 'Connected':
    case 'Streamed':
    case 'Replied':
    case 'Uploaded':
    case 'Ticked':
    case 'Recalled':
      return onNews(model, msg)
    case 'Typed':
      return [{ ...model, [msg.field]: msg.text }, []]
    case 'TypedPlan':
      return [
        { ...model, planDraft: model.planDraft && { ...model.planDraft, [msg.field]: msg.text } },
        [],
      ]
    case 'DiscardedPlan':
      return [{ ...model, planDraft: null }, []]
    case 'TypedBudget':
      return [{ ...model, budget: { ...model.budget, [msg.key]: msg.text } }, []]
    case 'ToggledUnattended':
      return [{ ...model, unattended: !model.unattended }, []]
    case 'ToggledOptions':
      return [{ ...model, optionsOpen: !model.optionsOpen }, []]
    case 'ToggledDelete':
      return [{ ...model, confirmingDelete: !model.confirmingDelete }, []]
    case 'ToggleEventExpanded':
      return [{ ...model, expandedEvents: toggle(model.expandedEvents, msg.seq) }, []]
    case 'ChangedFork':
      return [
        { ...model, forkDraft: msg.draft },
        msg.draft && msg.draft.seq !== model.forkDraft?.seq
          ? [{ type: 'Focus', id: 'fork-input' }]
          : [],
      ]
    case 'ClickedEarlierHistory':
      return [{ ...model, historyShown: model.historyShown + HISTORY_ROWS }, []]
    case 'ChoseRunner':
      return [{ ...model, agentName: msg.agentName, workflowName: msg.workflowName, cast: {} }, []]
    case 'ChoseRole':
      return [{ ...model, cast: { ...model.cast, [msg.role]: msg.agentName } }, []]
    case 'Phases': {
      const [phases, cmds] = updatePhases(model.phases, model.id, msg.msg)
      return [{ ...model, phases }, cmds]
    }
    case 'ClickedHandoffLink':
      return showHandoff(model, msg.handoffIndex)
    case 'ClickedCopy':
      return [model, [{ type: 'Copy', key: msg.key, text: msg.text }]]
    case 'ClickedEarlierActivity':
    case 'FilteredActivity':
    case 'ToggledActivity': {
      const [activity, cmds] = updateActivity(model.activity, model.id, msg)
      return [{ ...model, activity }, cmds]
    }
    default:
      return model.task.type === 'loaded' ? updateTask(model, model.task.value, msg) : [model, []]
  }
}
