import type { HandoffRecord, HistoryEvent } from '@baton/shared'
import { plural, ranMs } from '@baton/shared/internal'
import { html, nothing, type TemplateResult } from 'lit'
import { repeat } from 'lit/directives/repeat.js'
import { copyButton, remoteView, type View } from '../../views/controls.js'
import { cost, dateAndTime, duration, timeOfDay, tokens } from '../../views/format.js'
import { icon, type IconName } from '../../views/icons.js'
import { eventText } from './event-text.js'
import { depthOf, type Scene } from './scene.js'
import { chartView } from './view-chart.js'
import { handoffTools } from './view-handoff.js'

/** A recorded text, exactly as it is. */
const exact = (
  { context, send }: Scene,
  key: string,
  title: string,
  text: string,
): TemplateResult =>
  html`<div class="exact">
    <div class="row">
      <h3 class="grow">${title} <span class="muted">${plural(text.length, 'character')}</span></h3>
      ${copyButton(title.toLowerCase(), context.copied === key, () => send({ type: 'ClickedCopy', key, text }))}
    </div>
    ${text === '' ? html`<p class="empty">Empty.</p>` : html`<pre tabindex="0">${text}</pre>`}
  </div>`

const whatWentIn = (scene: Scene, seq: number, record: HandoffRecord): TemplateResult =>
  html`${exact(scene, `${seq}.input`, 'Input', record.input)}
  ${exact(scene, `${seq}.instructions`, 'Instructions', record.instructions)}
  ${record.followUps.map(({ reason, input }, at) => exact(scene, `${seq}.${at}`, `Follow-up ${at + 1}: ${reason.replaceAll('_', ' ')}`, input))}`

const whatCameOut = (scene: Scene, seq: number, record: HandoffRecord): TemplateResult => {
  const report = record.completionReport
  return html`${exact(scene, `${seq}.output`, 'Output', record.output)}
    ${
      report
        ? html`<div>
            <h3>Report: ${report.status}</h3>
            <p class="plain">${report.summary}</p>
            <p class="plain">${report.blockedReason}</p>
          </div>`
        : nothing
    }
    ${record.error ? exact(scene, `${seq}.error`, 'Cause', record.error) : nothing}
    <p class="hint">
      ${plural(record.turns.length, 'turn')} · ${duration(ranMs(record))} · ${tokens(record.usage)}
      · ${cost(record.usage)}
    </p>`
}

const marks: Readonly<Record<string, IconName>> = {
  finished: 'check',
  failed: 'cross',
  cancelled: 'stop',
  running: 'spinner',
  queued: 'clock',
  waiting: 'hourglass',
}

const handoffRow = (
  scene: Scene,
  event: HistoryEvent,
  record: HandoffRecord,
  time: TemplateResult,
): TemplateResult => {
  const { seq, eventType } = event
  const started = eventType === 'agent_handoff_started'
  const open = scene.model.expandedEvents.has(seq)
  const mark = started ? record.state : (record.outcome ?? 'finished')
  const size =
    started && record.state !== 'closed'
      ? record.state
      : `output of ${plural(record.output.length, 'character')}`
  return html`<button
      id="event-${seq}"
      class="event disclosure"
      aria-expanded=${open}
      @click=${() => scene.send({ type: 'ToggleEventExpanded', seq })}
    >
      ${icon('chevron')}
      <span class="grow"
        ><strong>${record.agentName}</strong> ${started ? 'started' : mark}
        <span class="muted"
          >${started ? `${record.provider}${record.ranOn ? ` on ${record.ranOn}` : ''} · ` : ''}${size}</span
        ></span
      >
      ${marks[mark] ? html`<span class="mark ${mark}">${icon(marks[mark])}</span>` : nothing}
      ${time}
    </button>
    ${open ? html`<div class="event-detail stack">${(started ? whatWentIn : whatCameOut)(scene, seq, record)} ${handoffTools(scene, seq, Number(event.data.handoffIndex), record)}</div>` : nothing}`
}

const row = (scene: Scene, event: HistoryEvent): TemplateResult => {
  const { agentChain } = scene.task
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
    data-depth=${depthOf(agentChain, index)}
  >
    ${
      record
        ? handoffRow(scene, event, record, time)
        : html`<div class="event muted">
            ${icon('dot')}<span class="grow"
              >${what}${detail ? html`: <span class="strong">${detail}</span>` : nothing}</span
            >${time}
          </div>`
    }
  </li>`
}

const rows = (scene: Scene): View => {
  const { history, historyShown } = scene.model
  const hidden = history.length - historyShown
  return html`${hidden > 0 ? html`<button @click=${() => scene.send({ type: 'ClickedEarlierHistory' })}>Show earlier events (${hidden})</button>` : nothing}
    <ol class="timeline">
      ${repeat(
        history.slice(-historyShown),
        ({ seq }) => seq,
        (event) => row(scene, event),
      )}
    </ol>`
}

export const timelineView = (scene: Scene): TemplateResult =>
  html`<section class="card stack" aria-label="Timeline">
    <h2>Timeline</h2>
    ${chartView(scene)} ${remoteView(scene.model.historyStatus, () => rows(scene))}
  </section>`
