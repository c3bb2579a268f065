import type { HandoffRecord, HistoryEvent } from '@baton/shared'
import { plural } from '@baton/shared/internal'
import { html, nothing } from 'lit'
import { dateAndTime, timeOfDay } from '../../controls/format.js'
import { button, foldRow, icon, remoteView, repeatBy } from '../../controls/index.js'
import type { MsgOf, TaskProps, View } from '../../core/index.js'
import { settingsText } from '../models/view-picker.js'
import { chartView, depthOf, indent } from './chain.js'
import { handoffInput, handoffOutput } from './detail.js'
import { eventText, type RowText } from './event-text.js'
import { standingMark, standingOf } from './standing.js'
import { isHandoff, type handlers, type Model } from './timeline.js'

interface Props extends TaskProps<Model, MsgOf<typeof handlers>> {
  /** What other features add to an expanded handoff. `seq` tells its two rows apart. */
  readonly handoffExtras: (record: HandoffRecord, handoffIndex: number, seq: number) => View
}

const handoffRow = (props: Props, event: HistoryEvent, record: HandoffRecord, time: View): View => {
  const { seq, eventType } = event
  const started = eventType === 'agent_handoff_started'
  const open = props.model.expandedEvents.has(seq)
  const index = Number(event.data.handoffIndex)
  const standing = standingOf(record)
  const place = record.inTerminal ? ' in the terminal' : record.ranOn ? ` on ${record.ranOn}` : ''
  const isRunning = started && record.state !== 'closed'
  const size = isRunning ? record.state : `output of ${plural(record.output.length, 'character')}`
  const toggle = (): void => props.send({ type: 'ToggleEventExpanded', seq })
  const summary = html`<span class="grow"
      ><strong>${index}. ${record.agentName}</strong> ${started ? 'started' : standing}
      <span class="muted">${started ? `${settingsText(record)}${place} · ` : ''}${size}</span></span
    >
    ${record.rewound ? html`<span class="badge">${icon('rewind')} Rewound</span>` : nothing}
    ${(isRunning || !started) && !record.rewound ? standingMark(standing) : nothing} ${time}`
  return html`${foldRow(summary, open, toggle, `event-${seq}`)}
  ${open ? html`<div class="event-detail stack">${(started ? handoffInput : handoffOutput)(props.context, seq, record)} ${props.handoffExtras(record, index, seq)}</div>` : nothing}`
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
    class=${record?.rewound ? 'rewound' : nothing}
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

export const timelineView = (props: Props): View =>
  html`<section class="stack" aria-label="Timeline">
    ${chartView(props.task, props.context.nowMs)}
    ${remoteView(props.model.historyStatus, () => rows(props))}
  </section>`
