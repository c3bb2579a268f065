import type { HandoffRecord, Task } from '@baton/shared'
import { html, nothing, svg } from 'lit'
import { duration } from '../../controls/format.js'
import { select } from '../../controls/index.js'
import type { View } from '../../core/index.js'
import { standingOf } from './standing.js'

/** How deeply a handoff is nested: 0 for the first agent, 1 for one that it called, and so on. */
export const depthOf = (chain: readonly HandoffRecord[], index: number): number => {
  const parent = chain[index]?.parentIndex ?? null
  return parent === null || parent >= index ? 0 : 1 + depthOf(chain, parent)
}

/** Chooses one of the task's handoffs, or null for the first option, whose text is `all`. */
export const handoffSelect = (
  { agentChain }: Task,
  all: string,
  index: number | null,
  choose: (index: number | null) => void,
): View => {
  const onInput = (text: string): void => choose(text === '' ? null : Number(text))
  return select({ label: 'Show', value: String(index ?? ''), onInput }, [
    { value: '', text: all },
    ...agentChain.map(({ agentName, rewound }, at) => ({
      value: `${at}`,
      text: `${at}. ${agentName}${rewound ? ' (rewound)' : ''}`,
    })),
  ])
}

const MAX_INDENT = 8

/** The style of a nested row. Bind it as `.style`: the page's CSP forbids a style attribute. */
export const indent = (depth: number): string =>
  `padding-left: calc(${Math.min(depth, MAX_INDENT)} * min(22px, 2.5vw))`

const MAX_ROWS = 20
/** The least width of a bar, in percent, so that even the shortest turn shows. */
const MIN_WIDTH = 0.7

/** Who ran when: a thin line while a handoff was open, and a bar while its program ran. */
export const chartView = ({ agentChain }: Task, nowMs: number): View => {
  const rows = agentChain
    .flatMap((record, index) => (record.startedAt ? { record, index } : []))
    .slice(-MAX_ROWS)
  if (rows.length === 0) return nothing
  const at = (time: string | null): number => (time === null ? nowMs : Date.parse(time))
  const from = Math.min(...rows.map(({ record }) => at(record.startedAt)))
  const span = Math.max(1, ...rows.map(({ record }) => at(record.completedAt) - from))

  const bar = (start: string | null, end: string | null, kind: string, y: number): View => {
    const x = Math.min(((at(start) - from) / span) * 100, 100 - MIN_WIDTH)
    const width = Math.max(((at(end) - at(start)) / span) * 100, MIN_WIDTH)
    return svg`<rect class=${kind} x="${x}%" width="${width}%" y=${y} height=${12 - 2 * y} rx="2" />`
  }

  const track = (record: HandoffRecord): View =>
    html`<svg
      role="img"
      aria-label="${record.agentName} was open for ${duration(at(record.completedAt) - at(record.startedAt))}"
    >
      ${bar(record.startedAt, record.completedAt, 'open', 5)}
      ${record.turns.map((turn) => bar(turn.startedAt, turn.endedAt, record.rewound ? 'cancelled' : standingOf(record), 1))}
    </svg>`

  return html`<figure class="chart">
    ${rows.map(({ record, index }) => html`<span .style=${indent(depthOf(agentChain, index))}>${index}. ${record.agentName}</span>${track(record)}`)}
    <figcaption>
      Who ran when, over
      ${duration(span)}${agentChain.length > MAX_ROWS ? ` (the last ${MAX_ROWS} handoffs)` : ''}
    </figcaption>
  </figure>`
}
