import type { HistoryEvent } from '@baton/shared'
import { limits } from '@baton/shared/internal'
import { mergeBy, toggle } from '../../core/collections.js'
import { fromResult, loading, mapRemote, successOf, type Remote } from '../../core/remote.js'
import { call, historyEventOf, isReply } from '../../core/update.js'
import type { Cmd, RuntimeMsg, Update } from '../../core/update.js'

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

export type Msg =
  | { readonly type: 'ToggleEventExpanded'; readonly seq: number }
  | { readonly type: 'ClickedHandoffLink'; readonly handoffIndex: number }
  | { readonly type: 'ClickedEarlierHistory' }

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
const showHandoff = (model: Model, index: number): Update<Model> => {
  const { history } = model
  const rows = history.filter(
    ({ eventType, data }) =>
      eventType.startsWith('agent_handoff_') && data.handoffIndex === String(index),
  )
  const [first] = rows
  if (!first) return [model, []]
  const expandedEvents = new Set([...model.expandedEvents, ...rows.map(({ seq }) => seq)])
  const historyShown = Math.max(model.historyShown, history.length - history.indexOf(first))
  return [{ ...model, expandedEvents, historyShown }, [{ type: 'Focus', id: `event-${first.seq}` }]]
}

export const update = (model: Model, msg: Msg): Update<Model> => {
  switch (msg.type) {
    case 'ToggleEventExpanded':
      return [{ ...model, expandedEvents: toggle(model.expandedEvents, msg.seq) }, []]
    case 'ClickedHandoffLink':
      return showHandoff(model, msg.handoffIndex)
    case 'ClickedEarlierHistory':
      return [{ ...model, historyShown: model.historyShown + ROWS_SHOWN }, []]
  }
}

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
