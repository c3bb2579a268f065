import type { PhaseEvent } from '@baton/shared'
import { limits } from '@baton/shared/internal'
import { html, nothing } from 'lit'
import { button, remoteView, repeatBy } from '../../controls/index.js'
import type { Handlers, MsgOf, Receiver } from '../../core/feature.js'
import { call, fromResult, isReply, loading, mapRemote, mergeBy, toggle } from '../../core/index.js'
import type { Cmd, Remote, Reply, TaskProps, View } from '../../core/index.js'
import { blockView, toBlocks } from './blocks.js'
import { handoffSelect } from './chain.js'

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

const load = ({ id, activity }: Model, before?: PhaseEvent): Cmd => {
  const limit = before ? PAGE_EVENTS : Math.min(activity.size, limits.pageItems)
  const range = { handoffIndex: activity.handoffIndex ?? undefined, cursor: before?.id.toString() }
  return call('activity', { params: { id }, query: { order: 'newest', limit, ...range } })
}

const withEvents = (activity: Activity, more: readonly PhaseEvent[]): Activity => {
  const { handoffIndex, size } = activity
  const wanted = more.filter((it) => handoffIndex === null || it.handoffIndex === handoffIndex)
  const events = mergeBy(({ id }) => id, activity.events, wanted)
  const hasEarlier = activity.hasEarlier || events.length > size
  return { ...activity, events: events.slice(-size), hasEarlier }
}

const withPage = (activity: Activity, { request, result }: Reply<'activity'>): Activity => {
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

export const receive: Receiver<Model> = (model, msg) => {
  if (msg.type === 'Streamed' && msg.event.kind === 'activity')
    return [{ activity: withEvents(model.activity, [msg.event.data]) }, []]
  if (isReply(msg, 'activity') && msg.request.query?.phaseIndex === undefined)
    return [{ activity: withPage(model.activity, msg) }, []]
  return [model, msg.type === 'Connected' ? [load(model)] : []]
}

type Props = TaskProps<Model, MsgOf<typeof handlers>>

const feed = ({ model: { activity }, task, send }: Props): View => {
  const blocks = toBlocks(activity.events)
  if (blocks.length === 0 && !activity.hasEarlier)
    return html`<p class="empty">
      What agents say and do shows
      here${task.handoffCount === 0 ? ', once you plan or start the task' : ''}.
    </p>`
  return html`${activity.hasEarlier ? button('Show earlier activity', () => send({ type: 'ClickedEarlierActivity' })) : nothing}
  ${repeatBy('id', blocks, (block, at) => {
    const name = task.agentChain[block.handoffIndex ?? -1]?.agentName ?? task.workflow?.name
    const speaker = block.handoffIndex !== blocks[at - 1]?.handoffIndex && name
    return html`${speaker ? html`<h3>${speaker}</h3>` : nothing}
    ${blockView(block, activity.expanded.has(block.id), () => send({ type: 'ToggledActivity', id: block.id }))}`
  })}`
}

const filter = ({ model, task, send }: Props): View => {
  if (task.agentChain.length < 2) return nothing
  return handoffSelect(task, 'All handoffs', model.activity.handoffIndex, (handoffIndex) =>
    send({ type: 'FilteredActivity', handoffIndex }),
  )
}

export const view = (props: Props, footer: View): View =>
  html`<section class="card pane activity" aria-label="Activity">
    <div class="pane-head toolbar">
      <h2>Activity</h2>
      ${filter(props)}
    </div>
    <follow-scroll class="feed stack" tabindex="0" role="group" aria-label="What the agents did"
      >${remoteView(props.model.activity.status, () => feed(props))}</follow-scroll
    >
    ${footer}
  </section>`
