import type { Phase } from '@baton/domain'
import type { PhaseData, PhaseEvent } from '@baton/shared'
import { byteLength, match, takeBytes, Todos } from '@baton/shared/internal'
import type { Store } from '@baton/store'

const FIRST_EVENTS = 50
const EVENT_BYTES = 1000

/** An event that was cut has `metadata.cut`, and can be read whole from the activity. */
const shortened = (event: PhaseEvent): PhaseEvent => {
  const content = takeBytes(event.content, EVENT_BYTES)
  const isLarge = byteLength(JSON.stringify(event.metadata ?? {})) > EVENT_BYTES
  return content === event.content && !isLarge
    ? event
    : { ...event, content, metadata: { ...(!isLarge && event.metadata), cut: true } }
}

export const phaseData = async (store: Store, taskId: string, phase: Phase): Promise<PhaseData> => {
  const { phaseIndex, startedAt, completedAt } = phase
  const { count, lastId } = await store.countActivity(taskId, phaseIndex)
  const { items } = await store.readActivity(taskId, { phaseIndex, limit: FIRST_EVENTS })
  const latestOwn = { phaseIndex, ownOnly: true, order: 'newest', limit: FIRST_EVENTS } as const
  const own = completedAt === null ? await store.readActivity(taskId, latestOwn) : null
  return {
    ...phase,
    todos: own?.items.map(({ metadata }) => match(Todos, metadata)).find(Boolean)?.todos ?? [],
    durationMs:
      completedAt === null ? null : Math.max(0, Date.parse(completedAt) - Date.parse(startedAt)),
    eventCount: count,
    lastEventId: lastId,
    events: items.filter(({ id }) => id <= lastId).map(shortened),
  }
}
