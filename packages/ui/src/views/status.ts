import type { Status, TaskSummary } from '@baton/shared'
import { html, type TemplateResult } from 'lit'
import { icon, type IconName } from './icons.js'

type Look = readonly [word: string, icon: IconName, tone: string]

const waits: Readonly<Record<string, Look>> = {
  no_report: ['Waiting for you', 'hand', 'attention'],
  blocked: ['Blocked', 'alert', 'attention'],
  permission: ['Needs permission', 'hand', 'attention'],
  quota: ['Paused by a limit', 'clock', 'neutral'],
  budget: ['Budget reached', 'alert', 'attention'],
  no_worker: ['No worker', 'alert', 'attention'],
  interrupted: ['Interrupted', 'alert', 'attention'],
}

const looks: Readonly<Record<Status['type'], Look>> = {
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

export const statusWord = (type: string, reason?: string): string =>
  (waits[reason ?? ''] ?? Object.entries(looks).find(([name]) => name === type)?.[1])?.[0] ?? type

/** Whether all that the task waits for is a free place to run in. */
export const isQueued = ({ status, openHandoffs, settingUp }: TaskSummary): boolean =>
  !settingUp &&
  (status.type === 'active' || status.type === 'planning') &&
  openHandoffs.some(({ state }) => state === 'queued') &&
  !openHandoffs.some(({ state }) => state === 'running')

export const statusBadge = (task: TaskSummary): TemplateResult => {
  const { status } = task
  const look = (status.type === 'waiting' ? waits[status.reason] : null) ?? looks[status.type]
  const [word, name, tone]: Look = task.settingUp
    ? ['Setting up', 'spinner', 'working']
    : isQueued(task)
      ? ['Queued', 'clock', 'neutral']
      : look
  return html`<span class="badge ${tone}" data-status=${status.type}>${icon(name)} ${word}</span>`
}
