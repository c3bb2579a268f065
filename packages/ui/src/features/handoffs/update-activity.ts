import type { PhaseEvent } from '@baton/shared'
import { limits } from '@baton/shared/internal'
import { mergeBy, toggle } from '../../core/collections.js'
import { fromResult, loading, mapRemote, type Remote } from '../../core/remote.js'
import { call, isReply } from '../../core/update.js'
import type { Cmd, ReplyTo, RuntimeMsg, Update } from '../../core/update.js'

const PAGE_EVENTS = 200

/** The latest `size` events. Older ones are dropped as new ones arrive, and reload on request. */
interface Activity {
  readonly events: readonly PhaseEvent[]
  readonly size: number
  readonly hasEarlier: boolean
  /** The handoff that the list is narrowed to, or null for all. */
  readonly handoffIndex: number | null
  readonly expanded: ReadonlySet<number>
  readonly status: Remote<null>
}

export interface Model {
  readonly id: string
  readonly activity: Activity
}

export type Msg =
  | { readonly type: 'ClickedEarlierActivity' }
  | { readonly type: 'FilteredActivity'; readonly handoffIndex: number | null }
  | { readonly type: 'ToggledActivity'; readonly id: number }

export const emptyActivity = (size = PAGE_EVENTS): Activity => ({
  events: [],
  size,
  hasEarlier: false,
  handoffIndex: null,
  expanded: new Set(),
  status: loading,
})

const load = ({ id, activity }: Model, before?: PhaseEvent): Cmd =>
  call('activity', {
    params: { id },
    query: {
      order: 'newest',
      limit: before ? PAGE_EVENTS : Math.min(activity.size, limits.pageItems),
      handoffIndex: activity.handoffIndex ?? undefined,
      cursor: before?.id.toString(),
    },
  })

const withEvents = (activity: Activity, more: readonly PhaseEvent[]): Activity => {
  const wanted = more.filter(
    (event) => (activity.handoffIndex ?? event.handoffIndex) === event.handoffIndex,
  )
  const events = mergeBy(({ id }) => id, activity.events, wanted)
  return {
    ...activity,
    events: events.slice(-activity.size),
    hasEarlier: activity.hasEarlier || events.length > activity.size,
  }
}

const withPage = (activity: Activity, { request, result }: ReplyTo<'activity'>): Activity => {
  if ((request.query?.handoffIndex ?? null) !== activity.handoffIndex) return activity
  const status = mapRemote(fromResult(result), () => null)
  if (result._tag === 'Left') return { ...activity, status }
  const { items, next } = result.right
  // After a reconnection, events may be missing between the known ones and the newest page.
  // So the known events that are older than that page are dropped.
  const oldest = request.query?.cursor || !next ? 0 : (items.at(-1)?.id ?? 0)
  const events = activity.events.filter(({ id }) => id >= oldest)
  return withEvents({ ...activity, events, status, hasEarlier: next !== null }, items)
}

export const update = (model: Model, msg: Msg): Update<Model> => {
  const { events, expanded } = model.activity
  switch (msg.type) {
    case 'ClickedEarlierActivity': {
      const activity = { ...model.activity, size: events.length + PAGE_EVENTS }
      return [{ ...model, activity }, [load(model, events[0])]]
    }
    case 'FilteredActivity': {
      const next = { ...model, activity: { ...emptyActivity(), handoffIndex: msg.handoffIndex } }
      return [next, [load(next)]]
    }
    case 'ToggledActivity':
      return [{ ...model, activity: { ...model.activity, expanded: toggle(expanded, msg.id) } }, []]
  }
}

export const receive = (model: Model, msg: RuntimeMsg): Update<Model> => {
  if (msg.type === 'Streamed' && msg.event.kind === 'activity')
    return [{ ...model, activity: withEvents(model.activity, [msg.event.data]) }, []]
  if (isReply(msg, 'activity') && msg.request.query?.phaseIndex === undefined)
    return [{ ...model, activity: withPage(model.activity, msg) }, []]
  return [model, msg.type === 'Connected' ? [load(model)] : []]
}
