import type { HandoffRecord, Message, Task } from '@baton/shared'
import { clip, plural } from '@baton/shared/internal'
import { html, nothing } from 'lit'
import {
  badge,
  foldButton,
  foldRow,
  icon,
  lineCounts,
  markdownView,
  repeatBy,
} from '../../controls/index.js'
import { groupAdjacent, type Context, type View } from '../../core/index.js'
import { handoffInput, handoffOutput } from '../handoffs/detail.js'
import { standingMark, standingOf } from '../handoffs/standing.js'
import { blockView, foldView, summaryLine, type Folds } from '../handoffs/view-block.js'
import { settingsText } from '../models/view-picker.js'
import { deliveryMark } from './bubbles.js'
import type { HandoffRow, Row } from './transcript.js'
import { markBadges } from './view-bubble.js'

const TEXT_CHARS = 4000
const AUTOMATIC_CHARS = 240

export interface TranscriptProps {
  readonly task: Task
  readonly context: Context
  readonly folds: Folds
  /** Handoffs open as the timeline's rows do. Theirs are the keys below zero. */
  readonly isOpen: (key: number) => boolean
  readonly toggle: (key: number) => void
  /** What other features add to a handoff that is open. */
  readonly handoffExtras: (record: HandoffRecord, handoffIndex: number, key: number) => View
}

const activityTypeOf = ({ role, kind }: Message): string => {
  if (role === 'user') return 'user'
  return { reply: 'text', question: 'question', error: 'error' }[kind] ?? 'progress'
}

/** Only agents' replies and questions are Markdown. All else shows exactly as it is. */
const messageView = ({ task, folds }: TranscriptProps, key: string, message: Message): View => {
  const { kind, text, agentName } = message
  const most = message.automatic ? AUTOMATIC_CHARS : TEXT_CHARS
  const isLong = kind !== 'reply' && text.length > most
  const shown = isLong && !folds.isOpen(key) ? clip(text, most) : text
  const mark = markBadges[kind === 'message' ? (deliveryMark(task, message) ?? '') : '']
  return html`<div class="block said ${kind}" data-activity-type=${activityTypeOf(message)}>
    ${message.automatic ? html`<strong>Baton wrote to the agent</strong>` : message.role === 'user' ? html`<span class="visually-hidden">You:</span>` : nothing}
    ${kind === 'question' ? html`<strong>${agentName ?? 'An agent'} asked</strong>` : nothing}
    ${kind === 'reply' || kind === 'question' ? markdownView(shown) : html`<p class="plain">${shown}</p>`}
    ${isLong ? foldButton(`All ${plural(text.length, 'character')}`, folds.isOpen(key), () => folds.toggle(key)) : nothing}
    ${kind === 'withdrawn' ? html`<span class="badge">Withdrawn</span>` : mark ? badge(mark) : nothing}
  </div>`
}

const reportView = ({ completionReport: report }: HandoffRecord): View =>
  report && report.status !== 'complete'
    ? html`<p class="note warning plain">
        ${icon('alert')}<span
          >It reported ${report.status}: ${report.blockedReason ?? report.summary}</span
        >
      </p>`
    : nothing

const handoffView = (props: TranscriptProps, { handoffIndex, record, rows }: HandoffRow): View => {
  const key = -1 - handoffIndex
  const { agentName, changed, inTerminal, state } = record
  const summary = html`<strong>${agentName}</strong>
    <span class="muted grow one-line"
      >${rows ? summaryLine(record.input) : settingsText(record)}</span
    >
    ${inTerminal ? html`<span class="badge">In the terminal</span>` : nothing}
    ${changed?.count ? lineCounts(changed) : nothing} ${standingMark(standingOf(record))}`
  const detail = (): View =>
    html`<div class="event-detail stack">
      <p class="hint">Handoff ${handoffIndex} · ${settingsText(record)}</p>
      ${handoffInput(props.context, key, record)}
      ${state === 'closed' ? handoffOutput(props.context, key, record) : nothing}
      ${props.handoffExtras(record, handoffIndex, key)}
    </div>`
  return html`<div
    class="handoff ${rows ? 'nested' : ''}"
    data-activity-type="handoff"
    data-handoff=${handoffIndex}
  >
    ${foldRow(summary, props.isOpen(key), () => props.toggle(key))}
    ${props.isOpen(key) ? detail() : nothing}
    ${rows && (rows.length > 0 || record.completionReport) ? html`<div class="stack handoff-rows">${transcriptView(props, rows, record.rewound)} ${reportView(record)}</div>` : nothing}
  </div>`
}

const rowView = (props: TranscriptProps, row: Row): View => {
  if (row.type === 'block') return blockView(row.block, props.folds)
  return row.type === 'message' ? messageView(props, row.key, row.message) : handoffView(props, row)
}

/** Rewound rows stay in their place, folded. */
export const transcriptView = (
  props: TranscriptProps,
  rows: readonly Row[],
  isInFold = false,
): View => {
  const groups = groupAdjacent(rows, (a, b) => a.rewound && b.rewound && !isInFold)
  const keyed = groups.map((group) => ({ key: group[0].key, group }))
  return repeatBy('key', keyed, ({ key, group }) => {
    if (!group[0].rewound || isInFold) return rowView(props, group[0])
    const all = (): View => transcriptView(props, group, true)
    return html`<div class="stack rewound">
      ${foldView(props.folds, `rewound ${key}`, `Rewound, ${plural(group.length, 'step')}`, all)}
    </div>`
  })
}
