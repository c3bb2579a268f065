import type { PhaseEvent } from '@baton/shared'
import { limits } from '@baton/shared/internal'
import { call, fromResult, isReply, loading, mapRemote, mergeBy, toggle } from '../../core/index.js'
import type { Cmd, Handlers, MsgOf, Remote, ReplyTo, RuntimeMsg, Update } from '../../core/index.js'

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

export const handlers = {
  ClickedEarlierActivity: (model) => {
    const { events } = model.activity
    const activity = { ...model.activity, size: events.length + PAGE_EVENTS }
    return [{ activity }, [load(model, events[0])]]
  },
  FilteredActivity: ({ id }, { handoffIndex }: { handoffIndex: number | null }) => {
    const activity = { ...emptyActivity(), handoffIndex }
    return [{ activity }, [load({ id, activity })]]
  },
  ToggledActivity: ({ activity }, { id }: { id: number }) => [
    { activity: { ...activity, expanded: toggle(activity.expanded, id) } },
    [],
  ],
} satisfies Handlers<Model>

export type Msg = MsgOf<typeof handlers>

export const receive = (model: Model, msg: RuntimeMsg): Update<Model> => {
  if (msg.type === 'Streamed' && msg.event.kind === 'activity')
    return [{ ...model, activity: withEvents(model.activity, [msg.event.data]) }, []]
  if (isReply(msg, 'activity') && msg.request.query?.phaseIndex === undefined)
    return [{ ...model, activity: withPage(model.activity, msg) }, []]
  return [model, msg.type === 'Connected' ? [load(model)] : []]
}
