import type { PhaseData, PhaseEvent } from '@baton/shared'
import { limits, match, Todos } from '@baton/shared/internal'
import { mergeBy, toggle } from '../../app/by-key.js'
import { call, type Cmd, type ReplyTo, type Update } from '../../app/commands.js'

const FIRST_EVENTS = 50
const PHASES_AT_ONCE = 200

export interface Phases {
  readonly items: readonly PhaseData[]
  readonly shown: number
  /** The `phaseIndex` of each phase that is open. */
  readonly expanded: ReadonlySet<number>
  /** The ids of the events that are open in full. */
  readonly openEvents: ReadonlySet<number>
  readonly failure: string | null
}

export type PhaseMsg =
  | { readonly type: 'TogglePhaseExpanded' | 'ClickedMoreEvents'; readonly phaseIndex: number }
  | { readonly type: 'ToggledPhaseEvent'; readonly event: PhaseEvent }
  | { readonly type: 'ClickedExpandAll' | 'ClickedCollapseAll' | 'ClickedEarlierPhases' }

export const noPhases: Phases = {
  items: [],
  shown: PHASES_AT_ONCE,
  expanded: new Set(),
  openEvents: new Set(),
  failure: null,
}

export const loadPhases = (id: string, cursor?: string): Cmd =>
  call('phases', { params: { id }, query: { cursor } })

const eventsOf = (...lists: readonly (readonly PhaseEvent[])[]): readonly PhaseEvent[] =>
  lists.reduce((known, more) => mergeBy(({ id }) => id, known, more))

/** What the page has loaded or counted itself may be ahead of what the server sent. */
const merged = (known: PhaseData | undefined, sent: PhaseData): PhaseData => {
  if (!known) return sent
  const { eventCount, lastEventId, todos } = known.lastEventId > sent.lastEventId ? known : sent
  return { ...sent, eventCount, lastEventId, todos, events: eventsOf(sent.events, known.events) }
}

export const withPhases = (phases: Phases, sent: readonly PhaseData[]): Phases => {
  const fresh = sent.map((it) =>
    merged(
      phases.items.findLast(({ phaseIndex }) => phaseIndex === it.phaseIndex),
      it,
    ),
  )
  return { ...phases, items: mergeBy(({ phaseIndex }) => phaseIndex, phases.items, fresh) }
}

const changePhase = (
  phases: Phases,
  index: number | null | undefined,
  change: (phase: PhaseData) => PhaseData,
): Phases => ({
  ...phases,
  items: phases.items.map((phase) => (phase.phaseIndex === index ? change(phase) : phase)),
})

/** A live event is listed if the list has no gap before it, and has room or has been unrolled. */
export const withPhaseEvent = (phases: Phases, event: PhaseEvent): Phases =>
  event.phaseIndex === null
    ? phases
    : changePhase(phases, event.phaseIndex, (phase) => {
        const { events, eventCount } = phase
        if (event.id <= phase.lastEventId) return phase
        const isListed =
          events.length === eventCount &&
          eventCount !== FIRST_EVENTS &&
          eventCount < limits.pageItems
        const todos = match(Todos, event.metadata)?.todos ?? phase.todos
        return {
          ...phase,
          todos,
          eventCount: eventCount + 1,
          lastEventId: event.id,
          events: isListed ? [...events, event] : events,
        }
      })

export const onPhaseEvents = (phases: Phases, { request, result }: ReplyTo<'activity'>): Phases =>
  result._tag === 'Left'
    ? { ...phases, failure: result.left.detail }
    : changePhase({ ...phases, failure: null }, request.query?.phaseIndex, (phase) => {
        const events = eventsOf(phase.events, result.right.items)
        const lastEventId = Math.max(phase.lastEventId, events.at(-1)?.id ?? 0)
        return {
          ...phase,
          events,
          lastEventId,
          eventCount: Math.max(phase.eventCount, events.length),
        }
      })

export const updatePhases = (phases: Phases, id: string, msg: PhaseMsg): Update<Phases> => {
  const load = (phaseIndex: number, after: number, limit: number): Cmd =>
    call('activity', { params: { id }, query: { phaseIndex, cursor: String(after), limit } })
  switch (msg.type) {
    case 'TogglePhaseExpanded':
      return [{ ...phases, expanded: toggle(phases.expanded, msg.phaseIndex) }, []]
    case 'ClickedExpandAll':
      return [
        { ...phases, expanded: new Set(phases.items.map(({ phaseIndex }) => phaseIndex)) },
        [],
      ]
    case 'ClickedCollapseAll':
      return [{ ...phases, expanded: new Set() }, []]
    case 'ClickedEarlierPhases':
      return [{ ...phases, shown: phases.shown + PHASES_AT_ONCE }, []]
    case 'ClickedMoreEvents': {
      const last = phases.items
        .find(({ phaseIndex }) => phaseIndex === msg.phaseIndex)
        ?.events.at(-1)
      return [phases, [load(msg.phaseIndex, last?.id ?? 0, limits.pageItems)]]
    }
    case 'ToggledPhaseEvent': {
      const { id: eventId, phaseIndex, metadata } = msg.event
      const rest = metadata?.cut && phaseIndex !== null ? [load(phaseIndex, eventId - 1, 1)] : []
      return [{ ...phases, openEvents: toggle(phases.openEvents, eventId) }, rest]
    }
  }
}
