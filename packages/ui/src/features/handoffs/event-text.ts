import type { HistoryEvent } from '@baton/shared'
import { statusLabel } from '../tasks/status.js'

const decisions: Readonly<Record<string, string>> = {
  once: 'Allowed',
  task: 'Allowed for this task',
  deny: 'Denied',
}

/** The text of a timeline row: what happened, and an optional detail. */
export const eventText = ({ eventType, data }: HistoryEvent): readonly [string, string?] => {
  switch (eventType) {
    case 'planning_completed':
      return ['Plan submitted']
    case 'plan_edited':
      return ['You set the plan']
    case 'status_changed':
    case 'waiting_changed':
      return ['Status', statusLabel(data.to ?? '', data.reason)]
    case 'questions_asked':
      return ['Asked', data.text]
    case 'answers_submitted':
      return ['You answered', data.text]
    case 'message_sent':
      return ['You wrote', data.text]
    case 'completion_report_submitted':
      return [`Reported ${data.status}`]
    case 'permission_requested':
      return [`Asked to use ${data.tool}`, data.detail]
    case 'permission_decided': {
      const by = data.by === 'user' ? '' : ` (${data.by})`
      return [
        `${decisions[data.decision ?? '']}${by}`,
        [data.detail, data.reason].filter(Boolean).join(' · '),
      ]
    }
    case 'task_forked':
      return [`Forked here, at handoff ${Number(data.fromIndex) + 1}`]
    case 'merged':
    case 'pushed':
      return [
        data.branch ? `Merged into ${data.branch}` : `Pushed to ${data.remote}`,
        data.commit?.slice(0, 8),
      ]
    case 'workflow_started':
      return ['Workflow started', data.workflow]
    case 'workflow_signal':
      return [`Signal ${data.types}`, data.text]
    case 'turn_repeated':
      return [data.reason === 'restart' ? 'Turn restarted' : 'Conversation rebuilt from the record']
    case 'unattended_set':
      return [`Unattended mode ${data.unattended === 'true' ? 'on' : 'off'}`]
    case 'budget_set':
      return [
        'Budget set',
        Object.entries(data)
          .map((pair) => pair.join(' '))
          .join(', '),
      ]
    default:
      return [
        eventType.replaceAll('_', ' ').replace(/^./, (first) => first.toUpperCase()),
        data.filename ??
          data.text ??
          data.branch ??
          (data.conflicts && `conflicts in ${data.conflicts}`),
      ]
  }
}
