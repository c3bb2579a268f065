// Counts a turn's tokens, and follows the account's usage limits.
import type { Usage } from '@baton/shared'
import { unknownUsage } from '@baton/shared/internal'
import { limitUse } from '../../turn/activity.js'
import type { Activity } from '../../turn/turn.js'
import type { TokenUsage, Window } from './messages.js'

const KINDS = ['inputTokens', 'cachedInputTokens', 'outputTokens'] as const

interface TokenCounter {
  /**
   * Codex gives running totals for each thread, and repeats them when no model call was made.
   * `isEarlier` says that this report is such a repeat from an earlier turn.
   */
  readonly add: (threadId: string, report: TokenUsage, isEarlier: boolean) => void
  readonly usage: () => Usage
}

export const tokenCounter = (): TokenCounter => {
  const totals = new Map<string, TokenUsage['total']>()
  const sum = { inputTokens: 0, cachedInputTokens: 0, outputTokens: 0 }
  let isKnown = false
  return {
    add: (threadId, { total, last }, isEarlier) => {
      const before = totals.get(threadId)
      totals.set(threadId, total)
      if (!before && isEarlier) return
      isKnown = true
      for (const kind of KINDS)
        sum[kind] += before ? Math.max(0, total[kind] - before[kind]) : last[kind]
    },
    usage: () => (isKnown ? { ...sum, costUsd: null } : unknownUsage),
  }
}

const HOUR = 60
const DAY = 24 * HOUR

const nameOf = (minutes: number): string => {
  if (minutes === 0) return 'usage'
  if (minutes === 7 * DAY) return 'weekly'
  if (minutes % DAY === 0) return `${minutes / DAY}-day`
  return minutes % HOUR === 0 ? `${minutes / HOUR}-hour` : `${minutes}-minute`
}

/** Shows the limit that is nearest to being reached. */
export const nearestLimit = (windows: readonly Window[]): Activity | null => {
  const [nearest] = [...windows].sort((a, b) => b.usedPercent - a.usedPercent)
  if (!nearest) return null
  const { windowDurationMins, usedPercent } = nearest
  const resetsAt = nearest.resetsAt ? new Date(nearest.resetsAt * 1000).toISOString() : null
  return limitUse({ name: nameOf(windowDurationMins), usedPercent, resetsAt })
}

/** When every limit that is reached will have ended, in seconds since 1970. */
export const resetTime = (windows: readonly Window[]): number | null =>
  Math.max(0, ...windows.filter((it) => it.usedPercent >= 100).map((it) => it.resetsAt)) || null
