// How a task's check and its landing show wherever the task does.
import type { TaskSummary } from '@baton/shared'
import type { CheckResult, Landing } from '@baton/shared/internal'
import { html, nothing } from 'lit'
import { badge, type Badge } from '../../controls/index.js'
import type { View } from '../../core/index.js'
import { pullRequestBadge } from '../forge/badges.js'

export const checkBadges: Readonly<Record<CheckResult['state'], Badge>> = {
  running: ['Checking', 'spinner', 'working'],
  passed: ['Check passed', 'check', 'good'],
  failed: ['Check failed', 'cross', 'bad'],
  stopped: ['Check stopped', 'stop', 'neutral'],
}

export const landingBadge = ({ state, position, checked }: Landing): Badge =>
  (
    ({
      queued: [position ? `Number ${position} to land` : 'Waiting to land', 'clock', 'working'],
      checking: ['Landing', 'spinner', 'working'],
      repairing: ['Repairing to land', 'spinner', 'working'],
      landed: [checked ? 'Landed' : 'Landed unchecked', 'check', 'good'],
      failed: ['Not landed', 'cross', 'bad'],
    }) satisfies Record<Landing['state'], Badge>
  )[state]

const MERGED: Badge = ['Merged', 'check', 'good']

/** Where the task's work stands with its base branch, if it has got anywhere. */
export const progressBadge = (task: TaskSummary): Badge | null => {
  const { landing, merged, unmerged, pullRequest } = task
  if (landing) return landingBadge(landing)
  if (pullRequest?.state === 'merged') return unmerged ? null : pullRequestBadge(pullRequest)
  return merged && !unmerged ? MERGED : pullRequest && pullRequestBadge(pullRequest)
}

/** A landing has a check of its own, of other files, so the task's own is left out beside one. */
export const workBadges = (task: TaskSummary): View => {
  const { check, landing, willLand, status } = task
  // The status of one that cannot land says so already.
  const progress =
    status.type === 'waiting' && status.reason === 'landing' ? null : progressBadge(task)
  return html`${check && !landing ? badge(checkBadges[check.state]) : nothing}
  ${progress ? badge(progress) : nothing}
  ${willLand ? html`<span class="badge">Lands when done</span>` : nothing}`
}
