import type { SpendingRow } from '@baton/shared'
import { groupings, plural, unknownUsage, type Grouping } from '@baton/shared/internal'
import { html, nothing } from 'lit'
import { bar, legend, type Segment } from '../../controls/bars.js'
import { button, cost, folderName, remoteView } from '../../controls/index.js'
import type { ReplyTo, View, ViewProps } from '../../core/index.js'
import { filtersView } from '../search/filters.js'
import type { Model, Msg } from './update.js'

type Props = ViewProps<Model, Msg>

const DAY_MS = 86_400_000
const DAYS_DRAWN = 90

const names: Readonly<Record<Grouping, string>> = {
  day: 'Day',
  repo: 'Repository',
  agent: 'Agent',
  model: 'Model',
}

const dollars = (costUsd: number | null, incomplete = false): string =>
  costUsd === null ? 'unknown' : cost({ ...unknownUsage, costUsd }, incomplete)

const count = (number: number | null): string => number?.toLocaleString('en-US') ?? 'unknown'

const segmentsOf = ({ costUsd, landedUsd, thrownAwayUsd }: SpendingRow): readonly Segment[] => [
  ['good', landedUsd],
  ['plain', (costUsd ?? 0) - (landedUsd ?? 0) - (thrownAwayUsd ?? 0)],
  ['bad', thrownAwayUsd],
]

const dearest = (rows: readonly SpendingRow[]): number =>
  Math.max(0, ...rows.map(({ costUsd }) => costUsd ?? 0))

/** A day without work keeps its place. */
const daysChart = (rows: readonly SpendingRow[]): View => {
  const [first = 0, last = 0] = [rows[0], rows.at(-1)].map((it) => Date.parse(it?.key ?? ''))
  const length = Math.min(DAYS_DRAWN, (last - first) / DAY_MS + 1)
  const days = Array.from({ length }, (_, at) =>
    new Date(last - (length - 1 - at) * DAY_MS).toISOString().slice(0, 10),
  )
  const most = dearest(rows.filter(({ key }) => days.includes(key)))
  const column = (day: string): View => {
    const row = rows.find(({ key }) => key === day)
    return html`<span title="${day}: ${row ? dollars(row.costUsd) : 'no work'}"
      >${bar(row ? segmentsOf(row) : [], most)}</span
    >`
  }
  return most > 0 && length > 1
    ? html`<div class="day-chart">${days.map(column)}</div>
        <p class="hint">${days[0]} to ${days.at(-1)}. The highest is ${dollars(most)}.</p>`
    : nothing
}

const table = (by: Grouping, rows: readonly SpendingRow[]): View => {
  const most = dearest(rows)
  const line = (row: SpendingRow): View =>
    html`<tr>
      <th scope="row" title=${row.key}>${by === 'repo' ? folderName(row.key) : row.key}</th>
      <td>${bar(segmentsOf(row), most)}</td>
      <td>${dollars(row.costUsd, row.turnsWithoutCost > 0)}</td>
      <td>${dollars(row.landedUsd)}</td>
      <td>${dollars(row.thrownAwayUsd)}</td>
      ${[row.handoffs, row.inputTokens, row.outputTokens].map((it) => html`<td>${count(it)}</td>`)}
    </tr>`
  const heads = ['Cost', 'Landed', 'Thrown away', 'Handoffs', 'Tokens in', 'Tokens out']
  return html`<div
    class="figures"
    tabindex="0"
    role="group"
    aria-label="The figures by ${names[by].toLowerCase()}"
  >
    <table>
      <thead>
        <tr>
          <th scope="col">${names[by]}</th>
          <td></td>
          ${heads.map((it) => html`<th scope="col">${it}</th>`)}
        </tr>
      </thead>
      <tbody>
        ${(by === 'day' ? rows.toReversed() : rows).map(line)}
      </tbody>
    </table>
  </div>`
}

const groupView = ({ model, send }: Props, by: Grouping): View => {
  const title = `By ${names[by].toLowerCase()}`
  return html`<section class="card stack" aria-label=${title}>
    <div class="row">
      <h2 class="grow">${title}</h2>
      ${button('CSV', () => send({ type: 'ClickedCsv', by }), { look: 'quiet', name: `${title} as CSV` })}
    </div>
    ${remoteView(model.spent[by], ({ items }) => html`${by === 'day' ? daysChart(items) : nothing} ${table(by, items)}`)}
  </section>`
}

const totalView = (props: Props, { total }: ReplyTo<'usage'>): View => {
  const { turns, costUsd, handoffs, landedUsd, thrownAwayUsd, turnsWithoutCost } = total
  if (turns === 0) return html`<p class="empty">No agent has run.</p>`
  const fates = `${dollars(landedUsd)} of it landed, and ${dollars(thrownAwayUsd)} was thrown away.`
  return html`<p role="status">
      <strong>${costUsd === null ? 'An unknown cost' : dollars(costUsd)}</strong> for
      ${plural(handoffs, 'handoff')}. ${costUsd === null ? nothing : fates}
      ${turnsWithoutCost > 0 ? `No program told the cost of ${turnsWithoutCost} of ${plural(turns, 'turn')}.` : nothing}
    </p>
    ${legend([
      ['good', 'Landed'],
      ['plain', 'Still open, or a replay'],
      ['bad', 'Rewound, given up or deleted'],
    ])}
    ${groupings.map((by) => groupView(props, by))}`
}

export const view = (props: Props): View =>
  html`<div class="stack">
    <h1>Spending</h1>
    <div class="row end filters">
      ${filtersView(props.model.filters, props.context.server, (filters) => props.send({ type: 'ChangedFilters', filters }))}
    </div>
    ${remoteView(props.model.spent.day, (spent) => totalView(props, spent))}
  </div>`
