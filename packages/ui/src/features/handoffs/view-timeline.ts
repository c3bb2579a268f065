import type { HandoffRecord, HistoryEvent } from '@baton/shared'
import { plural } from '@baton/shared/internal'
import { html, nothing } from 'lit'
import { button, foldRow, icon, remoteView, repeatBy, type IconName } from '../../controls/index.js'
import { dateAndTime, timeOfDay } from '../../controls/format.js'
import type { TaskProps, View } from '../../core/index.js'
import { depthOf, indent } from './chain.js'
import { eventText } from './event-text.js'
import type { Model, Msg } from './update-timeline.js'
import { chartView } from './view-chart.js'
import { handoffInput, handoffOutput } from './view-detail.js'

interface Props extends TaskProps<Model, Msg> {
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
  const size =
    started && record.state !== 'closed'
      ? record.state
      : `output of ${plural(record.output.length, 'character')}`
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

const row = (props: Props, event: HistoryEvent): View => {
  const { agentChain } = props.task
  const index = Number(event.data.handoffIndex ?? -1)
  const isHandoff = event.eventType.startsWith('agent_handoff_')
  const record = isHandoff ? agentChain[index] : undefined
  const time = html`<time datetime=${event.timestamp} title=${dateAndTime(event.timestamp)}
    >${timeOfDay(event.timestamp)}</time
  >`
  const [what, detail] = eventText(event)
  return html`<li
    data-event-type=${event.eventType}
    data-handoff-index=${isHandoff ? index : nothing}
    .style=${indent(depthOf(agentChain, index))}
  >
    ${
      record
        ? handoffRow(props, event, record, time)
        : html`<div class="event muted">
            ${icon('dot')}<span class="grow"
              >${what}${detail ? html`: <span class="strong">${detail}</span>` : nothing}</span
            >${time}
          </div>`
    }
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
  html`<section class="card stack" aria-label="Timeline">
    <h2>Timeline</h2>
    ${chartView(props.task, props.context.nowMs)}
    ${remoteView(props.model.historyStatus, () => rows(props))}
  </section>`
