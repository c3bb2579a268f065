import type { HistoryEvent } from '@baton/shared'
import { limits } from '@baton/shared/internal'
import { call, historyEventOf, isReply, mergeBy, successOf, toggle } from '../../core/index.js'
import type { Cmd, Handlers, Receiver, Update } from '../../core/index.js'
import { fromResult, loading, mapRemote, type Remote } from '../../core/remote.js'

const ROWS_SHOWN = 300

export interface Model {
  readonly id: string
  readonly history: readonly HistoryEvent[]
  readonly historyStatus: Remote<null>
  /** How many of the latest events are drawn. */
  readonly historyShown: number
  /** The `seq` of each event that is expanded. The transcript's handoffs have keys below zero. */
  readonly expandedEvents: ReadonlySet<number>
}

export const init = {
  history: [],
  historyStatus: loading,
  historyShown: ROWS_SHOWN,
  expandedEvents: new Set<number>(),
}

const loadHistory = (id: string, cursor?: string): Cmd =>
  call('history', { params: { id }, query: { cursor, limit: limits.pageItems } })

const withEvents = ({ history }: Model, events: readonly HistoryEvent[]): Model['history'] =>
  mergeBy(({ seq }) => seq, history, events)

export const isHandoff = ({ eventType }: HistoryEvent): boolean =>
  eventType.startsWith('agent_handoff_')

/** Expands a handoff's rows, and moves the focus to the first. */
const showHandoff = (model: Model, { handoffIndex }: { handoffIndex: number }): Update<Model> => {
  const { history } = model
  const rows = history.filter((it) => isHandoff(it) && it.data.handoffIndex === `${handoffIndex}`)
  const [first] = rows
  if (!first) return [model, []]
  const expandedEvents = new Set([...model.expandedEvents, ...rows.map(({ seq }) => seq)])
  const historyShown = Math.max(model.historyShown, history.length - history.indexOf(first))
  return [{ ...model, expandedEvents, historyShown }, [{ type: 'Focus', id: `event-${first.seq}` }]]
}

export const handlers = {
  ToggleEventExpanded: ({ expandedEvents }, { seq }: { seq: number }) => [
    { expandedEvents: toggle(expandedEvents, seq) },
    [],
  ],
  ClickedHandoffLink: showHandoff,
  ClickedEarlierHistory: (model) => [{ historyShown: model.historyShown + ROWS_SHOWN }, []],
} satisfies Handlers<Model>

export const receive: Receiver<Model> = (model, msg) => {
  if (msg.type === 'Connected') return [model, [loadHistory(model.id)]]
  if (isReply(msg, 'history')) {
    const page = successOf(msg, 'history')
    const historyStatus = mapRemote(fromResult(msg.result), () => null)
    const history = withEvents(model, page?.items ?? [])
    return [{ history, historyStatus }, page?.next ? [loadHistory(model.id, page.next)] : []]
  }
  // The handoffs that a rewind leaves behind are folded.
  if (successOf(msg, 'rewindTask')) return [{ expandedEvents: init.expandedEvents }, []]
  const event = historyEventOf(msg)
  return [event ? { history: withEvents(model, [event]) } : {}, []]
}
