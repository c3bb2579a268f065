import type { HistoryEvent } from '@baton/shared'
import { limits } from '@baton/shared/internal'
import { call, historyEventOf, isReply, mergeBy, toggle } from '../../core/index.js'
import type { Cmd, Handlers, MsgOf, RuntimeMsg, Update } from '../../core/index.js'
import { fromResult, loading, mapRemote, successOf, type Remote } from '../../core/remote.js'

const ROWS_SHOWN = 300

export interface Model {
  readonly id: string
  readonly history: readonly HistoryEvent[]
  readonly historyStatus: Remote<null>
  /** How many of the latest events are drawn. */
  readonly historyShown: number
  /** The `seq` of each event that is expanded. */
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

const withHistory = (model: Model, events: readonly HistoryEvent[]): Model => ({
  ...model,
  history: mergeBy(({ seq }) => seq, model.history, events),
})

/** Expands a handoff's rows, and moves the focus to the first. */
const showHandoff = (model: Model, { handoffIndex }: { handoffIndex: number }): Update<Model> => {
  const { history } = model
  const rows = history.filter(
    ({ eventType, data }) =>
      eventType.startsWith('agent_handoff_') && data.handoffIndex === String(handoffIndex),
  )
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

export type Msg = MsgOf<typeof handlers>

export const receive = (model: Model, msg: RuntimeMsg): Update<Model> => {
  if (msg.type === 'Connected') return [model, [loadHistory(model.id)]]
  if (isReply(msg, 'history')) {
    const page = successOf(msg.result)
    const historyStatus = mapRemote(fromResult(msg.result), () => null)
    const next = withHistory({ ...model, historyStatus }, page?.items ?? [])
    return [next, page?.next ? [loadHistory(model.id, page.next)] : []]
  }
  const event = historyEventOf(msg)
  return [event ? withHistory(model, [event]) : model, []]
}
