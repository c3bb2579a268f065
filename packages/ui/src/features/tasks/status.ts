import type { Status, TaskSummary } from '@baton/shared'
import { html } from 'lit'
import { icon, type Badge } from '../../controls/index.js'
import type { View } from '../../core/index.js'

const waitBadges: Readonly<Record<string, Badge>> = {
  no_report: ['Waiting for you', 'hand', 'attention'],
  blocked: ['Blocked', 'alert', 'attention'],
  permission: ['Needs permission', 'hand', 'attention'],
  quota: ['Paused by a limit', 'clock', 'neutral'],
  budget: ['Budget reached', 'alert', 'attention'],
  no_worker: ['No worker', 'alert', 'attention'],
  interrupted: ['Interrupted', 'alert', 'attention'],
  stopped: ['Interrupted by you', 'hand', 'attention'],
  rewound: ['Rewound', 'rewind', 'attention'],
  landing: ['Cannot land', 'alert', 'attention'],
  pull_request: ['Pull request needs you', 'hand', 'attention'],
  dependency: ['Waiting for other tasks', 'clock', 'neutral'],
  attached: ['In the terminal', 'tool', 'neutral'],
}

const statusBadges: Readonly<Record<Status['type'], Badge>> = {
  pending: ['Pending', 'circle', 'neutral'],
  planning: ['Planning', 'spinner', 'working'],
  awaiting_input: ['Needs an answer', 'hand', 'attention'],
  planned: ['Planned', 'list', 'neutral'],
  active: ['Active', 'spinner', 'working'],
  waiting: ['Waiting', 'hand', 'attention'],
  completed: ['Completed', 'check', 'good'],
  failed: ['Failed', 'cross', 'bad'],
  cancelled: ['Cancelled', 'stop', 'neutral'],
}

export const statusLabel = (type: string, reason?: string): string => {
  const byType: Readonly<Record<string, Badge>> = statusBadges
  return (waitBadges[reason ?? ''] ?? byType[type])?.[0] ?? type
}

/** A run's warning holds until an agent takes the task further. */
export const warningOf = ({ status, workflow }: TaskSummary): string | null =>
  status.type === 'completed' ? (workflow?.warning ?? null) : null

/** Whether the task is only waiting for a free slot to run an agent in. */
export const isQueued = ({ status, openHandoffs, settingUp }: TaskSummary): boolean =>
  !settingUp &&
  (status.type === 'active' || status.type === 'planning') &&
  openHandoffs.some(({ state }) => state === 'queued') &&
  !openHandoffs.some(({ state }) => state === 'running')

export const badgeOf = (task: TaskSummary): Badge => {
  const { status } = task
  if (warningOf(task)) return ['Completed, with a warning', 'alert', 'attention']
  if (status.type === 'waiting' && status.needsUser) return ['Waiting for you', 'hand', 'attention']
  if (task.settingUp) return ['Setting up', 'spinner', 'working']
  if (isQueued(task)) return ['Queued', 'clock', 'neutral']
  return (status.type === 'waiting' ? waitBadges[status.reason] : null) ?? statusBadges[status.type]
}

export const statusBadge = (task: TaskSummary): View => {
  const [label, name, tone] = badgeOf(task)
  const { type } = task.status
  return html`<span class="badge ${tone}" data-status=${type}>${icon(name)} ${label}</span>`
}
