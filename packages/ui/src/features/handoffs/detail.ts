import type { HandoffRecord } from '@baton/shared'
import { plural, ranMs } from '@baton/shared/internal'
import { html, nothing } from 'lit'
import { copyButton, cost, duration, tokens } from '../../controls/index.js'
import type { Context, View } from '../../core/index.js'

/** A recorded text, exactly as it is, with a button that copies it. */
const verbatim = (context: Context, key: string, title: string, text: string): View =>
  html`<div>
    <div class="row">
      <h3 class="grow">${title} <span class="muted">${plural(text.length, 'character')}</span></h3>
      ${copyButton(context, title.toLowerCase(), key, text)}
    </div>
    ${text === '' ? html`<p class="empty">Empty.</p>` : html`<pre tabindex="0">${text}</pre>`}
  </div>`

export const handoffInput = (context: Context, seq: number, record: HandoffRecord): View =>
  html`${verbatim(context, `${seq}.input`, 'Input', record.input)}
  ${verbatim(context, `${seq}.instructions`, 'Instructions', record.instructions)}
  ${record.followUps.map(({ reason, input }, at) => verbatim(context, `${seq}.${at}`, `Follow-up ${at + 1}: ${reason.replaceAll('_', ' ')}`, input))}`

const reportView = (report: NonNullable<HandoffRecord['completionReport']>): View =>
  html`<div>
    <h3>Report: ${report.status}</h3>
    <p class="plain">${report.summary}</p>
    <p class="plain">${report.blockedReason}</p>
  </div>`

export const handoffOutput = (context: Context, seq: number, record: HandoffRecord): View =>
  html`${verbatim(context, `${seq}.output`, 'Output', record.output)}
    ${record.completionReport ? reportView(record.completionReport) : nothing}
    ${record.error ? verbatim(context, `${seq}.error`, 'Cause', record.error) : nothing}
    <p class="hint">
      ${plural(record.turns.length, 'turn')} · ${duration(ranMs(record))} · ${tokens(record.usage)}
      · ${cost(record.usage)}
    </p>`
