import type { PhaseEvent } from '@baton/shared'
import { limits } from '@baton/shared/internal'
import { call, fromResult, isReply, loading, mapRemote, mergeBy, toggle } from '../../core/index.js'
import type { Cmd, Handlers, Receiver, Remote, Reply } from '../../core/index.js'
import { withReadings } from './readings.js'

const PAGE_EVENTS = 500

/** The latest `size` events. Older ones are dropped as new ones arrive, and reload on request. */
interface Activity {
  readonly events: readonly PhaseEvent[]
  readonly size: number
  readonly hasEarlier: boolean
  /** These stay when their events are dropped. */
  readonly readings: readonly PhaseEvent[]
  /** The keys of the folded parts that the user has opened. */
  readonly expanded: ReadonlySet<string>
  readonly status: Remote<null>
}

export interface Model {
  readonly id: string
  readonly activity: Activity
}

export const emptyActivity: Activity = {
  events: [],
  size: PAGE_EVENTS,
  hasEarlier: false,
  readings: [],
  expanded: new Set(),
  status: loading,
}

const load = ({ id, activity }: Model, before?: PhaseEvent): Cmd => {
  const limit = before ? PAGE_EVENTS : Math.min(activity.size, limits.pageItems)
  return call('activity', {
    params: { id },
    query: { order: 'newest', limit, cursor: before?.id.toString() },
  })
}

const withEvents = (activity: Activity, more: readonly PhaseEvent[]): Activity => {
  const { size } = activity
  const events = mergeBy(({ id }) => id, activity.events, more)
  const hasEarlier = activity.hasEarlier || events.length > size
  const readings = withReadings(activity.readings, more)
  return { ...activity, events: events.slice(-size), hasEarlier, readings }
}

const withPage = (activity: Activity, { request, result }: Reply<'activity'>): Activity => {
  const status = mapRemote(fromResult(result), () => null)
  if (result._tag === 'Left') return { ...activity, status }
  const { items, next } = result.right
  // After a reconnection, events may be missing between the known ones and the newest page.
  // So the known events that are older than that page are dropped.
  const oldest = request.query?.cursor || !next ? 0 : (items.at(-1)?.id ?? 0)
  const events = activity.events.filter(({ id }) => id >= oldest)
  return withEvents({ ...activity, events, status, hasEarlier: next !== null }, items)
}

export const handlers = {
  ClickedEarlierActivity: (model) => {
    const { events } = model.activity
    const activity = { ...model.activity, size: events.length + PAGE_EVENTS }
    return [{ activity }, [load(model, events[0])]]
  },
  ToggledActivity: ({ activity }, { key }: { key: string }) => [
    { activity: { ...activity, expanded: toggle(activity.expanded, key) } },
    [],
  ],
} satisfies Handlers<Model>

export const receive: Receiver<Model> = (model, msg) => {
  if (msg.type === 'Streamed' && msg.event.kind === 'activity')
    return [{ activity: withEvents(model.activity, [msg.event.data]) }, []]
  if (isReply(msg, 'activity') && msg.request.query?.phaseIndex === undefined)
    return [{ activity: withPage(model.activity, msg) }, []]
  return [model, msg.type === 'Connected' ? [load(model)] : []]
}
