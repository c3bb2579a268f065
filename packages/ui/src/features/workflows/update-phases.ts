import type { HistoryEvent, KnownStreamEvent, PhaseData, PhaseEvent } from '@baton/shared'
import { limits, match, Todos } from '@baton/shared/internal'
import { call, isReply, mergeBy, successOf, toggle } from '../../core/index.js'
import type { Cmd, Handlers, MsgOf, Reply, RuntimeMsg, Update } from '../../core/index.js'
import { loadTask } from '../tasks/live-task.js'

/** How many of a phase's events the server sends with it. */
const FIRST_EVENTS = 50
const PHASES_SHOWN = 200

export interface Model {
  readonly id: string
  readonly phases: readonly PhaseData[]
  /** How many of the latest phases are drawn. */
  readonly phasesShown: number
  /** The `phaseIndex` of each phase that is expanded. */
  readonly expandedPhases: ReadonlySet<number>
  /** The id of each of their events that shows in full. */
  readonly expandedPhaseEvents: ReadonlySet<number>
  readonly phasesFailure: string | null
}

export const init = {
  phases: [],
  phasesShown: PHASES_SHOWN,
  expandedPhases: new Set<number>(),
  expandedPhaseEvents: new Set<number>(),
  phasesFailure: null,
}

const loadPhases = (id: string, cursor?: string): Cmd =>
  call('phases', { params: { id }, query: { cursor } })

const mergeEvents = (known: PhaseData['events'], more: PhaseData['events']): PhaseData['events'] =>
  mergeBy(({ id }) => id, known, more)

/** The page counts live events itself, so its copy of a phase may be ahead of the server's. */
const mergePhase = (model: Model, sent: PhaseData): PhaseData => {
  const known = model.phases.findLast(({ phaseIndex }) => phaseIndex === sent.phaseIndex)
  if (!known) return sent
  const { eventCount, lastEventId, todos } = known.lastEventId > sent.lastEventId ? known : sent
  return { ...sent, eventCount, lastEventId, todos, events: mergeEvents(sent.events, known.events) }
}

const withPhases = (model: Model, sent: readonly PhaseData[]): Model => {
  const merged = sent.map((phase) => mergePhase(model, phase))
  return { ...model, phases: mergeBy(({ phaseIndex }) => phaseIndex, model.phases, merged) }
}

const mapPhase = (model: Model, index: number, change: (it: PhaseData) => PhaseData): Model => ({
  ...model,
  phases: model.phases.map((phase) => (phase.phaseIndex === index ? change(phase) : phase)),
})

/**
 * A live event is always counted. It is listed only if all the earlier ones are, and the list
 * stops at 50 unless the user has asked for more.
 */
const withLiveEvent = (phase: PhaseData, event: PhaseEvent): PhaseData => {
  const { events, eventCount } = phase
  if (event.id <= phase.lastEventId) return phase
  const isListed =
    events.length === eventCount && eventCount !== FIRST_EVENTS && eventCount < limits.pageItems
  const todos = match(Todos, event.metadata)?.todos ?? phase.todos
  const counted = { ...phase, todos, eventCount: eventCount + 1, lastEventId: event.id }
  return isListed ? { ...counted, events: [...events, event] } : counted
}

const withLoadedEvents = (phase: PhaseData, loaded: readonly PhaseEvent[]): PhaseData => {
  const events = mergeEvents(phase.events, loaded)
  const lastEventId = Math.max(phase.lastEventId, events.at(-1)?.id ?? 0)
  return { ...phase, events, lastEventId, eventCount: Math.max(phase.eventCount, events.length) }
}

const loadEvents = (id: string, phaseIndex: number, after: number, limit: number): Cmd =>
  call('activity', { params: { id }, query: { phaseIndex, cursor: String(after), limit } })

export const handlers = {
  TogglePhaseExpanded: ({ expandedPhases }, { phaseIndex }: { phaseIndex: number }) => [
    { expandedPhases: toggle(expandedPhases, phaseIndex) },
    [],
  ],
  ClickedExpandAll: ({ phases }) => [
    { expandedPhases: new Set(phases.map((it) => it.phaseIndex)) },
    [],
  ],
  ClickedCollapseAll: () => [{ expandedPhases: new Set<number>() }, []],
  ClickedEarlierPhases: (model) => [{ phasesShown: model.phasesShown + PHASES_SHOWN }, []],
  ClickedMoreEvents: ({ id, phases }, { phaseIndex }: { phaseIndex: number }) => {
    const last = phases.find((it) => it.phaseIndex === phaseIndex)?.events.at(-1)
    return [{}, [loadEvents(id, phaseIndex, last?.id ?? 0, limits.pageItems)]]
  },
  ToggledPhaseEvent: (model, { event: { id, phaseIndex, metadata } }: { event: PhaseEvent }) => [
    { expandedPhaseEvents: toggle(model.expandedPhaseEvents, id) },
    metadata?.cut && phaseIndex !== null ? [loadEvents(model.id, phaseIndex, id - 1, 1)] : [],
  ],
} satisfies Handlers<Model>

export type Msg = MsgOf<typeof handlers>

/** Loads what the stream does not carry. */
const reloadAfter = (model: Model, { eventType, data }: HistoryEvent): readonly Cmd[] => {
  // The graph comes with the task.
  if (eventType === 'workflow_started') return [loadTask(model.id)]
  // A stop or a resume changes all the open phases at once, with no event for each.
  const hasStopped = ['cancelled', 'failed', 'completed'].includes(data.to ?? '')
  if (!hasStopped && eventType !== 'task_resumed') return []
  const firstOpen = model.phases.find(({ status }) => status !== 'completed')
  return firstOpen ? [loadPhases(model.id, String(firstOpen.phaseIndex))] : []
}

const onEvent = (model: Model, event: KnownStreamEvent): Update<Model> => {
  if (event.kind === 'phase') return [withPhases(model, [event.data]), []]
  if (event.kind === 'activity' && event.data.phaseIndex !== null)
    return [mapPhase(model, event.data.phaseIndex, (it) => withLiveEvent(it, event.data)), []]
  return [model, event.kind === 'history' ? reloadAfter(model, event.data) : []]
}

const onEventsPage = (model: Model, { request, result }: Reply<'activity'>): Model => {
  const index = request.query?.phaseIndex
  if (index === undefined) return model
  if (result._tag === 'Left') return { ...model, phasesFailure: result.left.detail }
  const { items } = result.right
  return mapPhase({ ...model, phasesFailure: null }, index, (it) => withLoadedEvents(it, items))
}

export const receive = (model: Model, msg: RuntimeMsg): Update<Model> => {
  if (msg.type === 'Connected') return [model, [loadPhases(model.id)]]
  if (msg.type === 'Streamed') return onEvent(model, msg.event)
  if (isReply(msg, 'activity')) return [onEventsPage(model, msg), []]
  const page = successOf(msg, 'phases')
  if (!page) return [model, []]
  return [withPhases(model, page.items), page.next ? [loadPhases(model.id, page.next)] : []]
}
