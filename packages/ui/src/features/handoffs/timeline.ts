import type { HandoffRecord, HistoryEvent } from '@baton/shared'
import { limits, plural } from '@baton/shared/internal'
import { html, nothing } from 'lit'
import { dateAndTime, timeOfDay } from '../../controls/format.js'
import { button, foldRow, icon, remoteView, repeatBy, type IconName } from '../../controls/index.js'
import { call, historyEventOf, isReply, mergeBy, successOf, toggle } from '../../core/index.js'
import type { Cmd, Handlers, MsgOf, Receiver, TaskProps, Update, View } from '../../core/index.js'
import { fromResult, loading, mapRemote, type Remote } from '../../core/remote.js'
import { chartView, depthOf, indent } from './chain.js'
import { handoffInput, handoffOutput } from './detail.js'
import { eventText, type RowText } from './event-text.js'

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

const withEvents = ({ history }: Model, events: readonly HistoryEvent[]): Model['history'] =>
  mergeBy(({ seq }) => seq, history, events)

const isHandoff = ({ eventType }: HistoryEvent): boolean => eventType.startsWith('agent_handoff_')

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
  const event = historyEventOf(msg)
  return [event ? { history: withEvents(model, [event]) } : {}, []]
}

interface Props extends TaskProps<Model, MsgOf<typeof handlers>> {
  /** What other features add to an expanded handoff. `seq` tells its two rows apart. */
  readonly handoffExtras: (record: HandoffRecord, handoffIndex: number, seq: number) => View
}

const marks: Readonly<Record<string, IconName>> = {
  finished: 'check',
  failed: 'cross',
  cancelled: 'stop',
  running: 'spinner',
  queued: 'clock',
  waiting: 'hourglass',
}

const handoffRow = (props: Props, event: HistoryEvent, record: HandoffRecord, time: View): View => {
  const { seq, eventType } = event
  const started = eventType === 'agent_handoff_started'
  const open = props.model.expandedEvents.has(seq)
  const mark = started ? record.state : (record.outcome ?? 'finished')
  const isRunning = started && record.state !== 'closed'
  const size = isRunning ? record.state : `output of ${plural(record.output.length, 'character')}`
  const toggle = (): void => props.send({ type: 'ToggleEventExpanded', seq })
  const summary = html`<span class="grow"
      ><strong>${record.agentName}</strong> ${started ? 'started' : mark}
      <span class="muted"
        >${started ? `${record.provider}${record.ranOn ? ` on ${record.ranOn}` : ''} · ` : ''}${size}</span
      ></span
    >
    ${marks[mark] ? html`<span class="mark ${mark}">${icon(marks[mark])}</span>` : nothing} ${time}`
  return html`${foldRow(summary, open, toggle, `event-${seq}`)}
  ${open ? html`<div class="event-detail stack">${(started ? handoffInput : handoffOutput)(props.context, seq, record)} ${props.handoffExtras(record, Number(event.data.handoffIndex), seq)}</div>` : nothing}`
}

const plainRow = ([what, detail]: RowText, time: View): View =>
  html`<div class="event muted">
    ${icon('dot')}<span class="grow"
      >${what}${detail ? html`: <span class="strong">${detail}</span>` : nothing}</span
    >${time}
  </div>`

const row = (props: Props, event: HistoryEvent): View => {
  const { agentChain } = props.task
  const index = Number(event.data.handoffIndex ?? -1)
  const record = isHandoff(event) ? agentChain[index] : undefined
  const time = html`<time datetime=${event.timestamp} title=${dateAndTime(event.timestamp)}
    >${timeOfDay(event.timestamp)}</time
  >`
  return html`<li
    data-event-type=${event.eventType}
    data-handoff-index=${isHandoff(event) ? index : nothing}
    .style=${indent(depthOf(agentChain, index))}
  >
    ${record ? handoffRow(props, event, record, time) : plainRow(eventText(event), time)}
  </li>`
}

const rows = (props: Props): View => {
  const { history, historyShown } = props.model
  const hidden = history.length - historyShown
  return html`${hidden > 0 ? button(`Show earlier events (${hidden})`, () => props.send({ type: 'ClickedEarlierHistory' })) : nothing}
    <ol class="timeline">
      ${repeatBy('seq', history.slice(-historyShown), (event) => row(props, event))}
    </ol>`
}

export const view = (props: Props): View =>
  html`<section class="card stack" aria-label="Timeline">
    <h2>Timeline</h2>
    ${chartView(props.task, props.context.nowMs)}
    ${remoteView(props.model.historyStatus, () => rows(props))}
  </section>`
