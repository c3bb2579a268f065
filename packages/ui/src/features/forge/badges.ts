// How a task's pull request shows wherever the task does.
import type { PullRequest } from '@baton/shared/internal'
import type { Badge } from '../../controls/index.js'

export const pullRequestBadge = ({ number, state, checks, problem }: PullRequest): Badge => {
  const name = `PR #${number}`
  if (state === 'merged') return [`${name} merged`, 'check', 'good']
  if (state === 'closed') return [`${name} closed`, 'stop', 'neutral']
  if (problem) return [`${name}: no news`, 'alert', 'attention']
  if (checks === 'failed') return [`${name}: checks failed`, 'cross', 'bad']
  if (checks === 'passed') return [`${name}: checks passed`, 'check', 'good']
  return checks
    ? [`${name}: checks pending`, 'clock', 'working']
    : [`${name} open`, 'branch', 'neutral']
}
