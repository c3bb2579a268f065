// The activity of which only the latest counts: the to-do list, the context and the usage limits.
import type { PhaseEvent } from '@baton/shared'
import { ActivityDetails, match } from '@baton/shared/internal'

export const detailsOf = ({ metadata }: PhaseEvent): ActivityDetails =>
  (metadata && match(ActivityDetails, metadata)) ?? {}

/** An event replaces the earlier one with the same key. Null for one that is no reading. */
export const readingKey = (event: PhaseEvent): string | null => {
  if (event.type !== 'todo' && event.type !== 'usage') return null
  const { todos, context, limit, parentCallId } = detailsOf(event)
  const name = (todos && 'todos') ?? (context && 'context') ?? (limit && `limit ${limit.name}`)
  return name && !parentCallId ? `${event.handoffIndex} ${name}` : null
}

/** The latest of each reading, for each handoff, oldest first. */
export const withReadings = (
  known: readonly PhaseEvent[],
  events: readonly PhaseEvent[],
): readonly PhaseEvent[] => {
  const added = events.filter(readingKey)
  if (added.length === 0) return known
  const byId = (a: PhaseEvent, b: PhaseEvent): number => a.id - b.id
  const latest = new Map([...known, ...added].sort(byId).map((it) => [readingKey(it), it]))
  return [...latest.values()].sort(byId)
}
