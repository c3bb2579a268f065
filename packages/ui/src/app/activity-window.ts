import type { PhaseEvent } from '@baton/shared'
import { mergeBy, toggle } from './by-key.js'
import { call, type Cmd, type ReplyTo, type Update } from './commands.js'
import { fromResult, loading, mapRemote, type Remote } from './remote.js'
import { limits } from '@baton/shared/internal'

/** The latest activity. Older events leave it as new ones come, and load again on request. */
export interface ActivityWindow {
  readonly events: readonly PhaseEvent[]
  readonly size: number
  readonly hasEarlier: boolean
  readonly handoffIndex: number | null
  readonly expanded: ReadonlySet<number>
  readonly status: Remote<null>
}

export type ActivityMsg =
  | { readonly type: 'ClickedEarlierActivity' }
  | { readonly type: 'FilteredActivity'; readonly handoffIndex: number | null }
  | { readonly type: 'ToggledActivity'; readonly id: number }

const PAGE_EVENTS = 200

export const emptyWindow: ActivityWindow = {
  events: [],
  size: PAGE_EVENTS,
  hasEarlier: false,
  handoffIndex: null,
  expanded: new Set(),
  status: loading,
}

export const loadActivity = (
  id: string,
  { handoffIndex, size }: ActivityWindow,
  before?: PhaseEvent,
): Cmd =>
  call('activity', {
    params: { id },
    query: {
      order: 'newest',
      limit: before ? PAGE_EVENTS : Math.min(size, limits.pageItems),
      handoffIndex: handoffIndex ?? undefined,
      cursor: before?.id.toString(),
    },
  })

export const withActivity = (view: ActivityWindow, more: readonly PhaseEvent[]): ActivityWindow => {
  const wanted = more.filter(
    (event) => (view.handoffIndex ?? event.handoffIndex) === event.handoffIndex,
  )
  const events = mergeBy(({ id }) => id, view.events, wanted)
  return {
    ...view,
    events: events.slice(-view.size),
    hasEarlier: view.hasEarlier || events.length > view.size,
  }
}

export const onActivityPage = (
  view: ActivityWindow,
  { request, result }: ReplyTo<'activity'>,
): ActivityWindow => {
  if ((request.query?.handoffIndex ?? null) !== view.handoffIndex) return view
  const status = mapRemote(fromResult(result), () => null)
  if (result._tag === 'Left') return { ...view, status }
  const { items, next } = result.right
  // After a time away, what was known may not join up with the newest page.
  const oldest = request.query?.cursor || !next ? 0 : (items.at(-1)?.id ?? 0)
  const events = view.events.filter(({ id }) => id >= oldest)
  return withActivity({ ...view, events, status, hasEarlier: next !== null }, items)
}

export const updateActivity = (
  view: ActivityWindow,
  id: string,
  msg: ActivityMsg,
): Update<ActivityWindow> => {
  switch (msg.type) {
    case 'ClickedEarlierActivity':
      return [
        { ...view, size: view.events.length + PAGE_EVENTS },
        [loadActivity(id, view, view.events[0])],
      ]
    case 'FilteredActivity': {
      const filtered = { ...emptyWindow, handoffIndex: msg.handoffIndex }
      return [filtered, [loadActivity(id, filtered)]]
    }
    case 'ToggledActivity':
      return [{ ...view, expanded: toggle(view.expanded, msg.id) }, []]
  }
}
