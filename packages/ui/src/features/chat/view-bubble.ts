import type { Task } from '@baton/shared'
import { clip, plural } from '@baton/shared/internal'
import { html, nothing } from 'lit'
import {
  badge,
  foldButton,
  icon,
  markdownView,
  repeatBy,
  type Badge,
} from '../../controls/index.js'
import { groupAdjacent, type View } from '../../core/index.js'
import type { Block } from '../handoffs/blocks.js'
import { blockView, foldView, type Folds } from '../handoffs/view-block.js'
import { settingsText } from '../models/view-picker.js'
import type { Bubble } from './bubbles.js'

const PROMPT_CHARS = 600
const TEXT_CHARS = 20_000

export interface BubbleProps {
  readonly task: Task
  readonly folds: Folds
  /** What other features add to the message that began a handoff. */
  readonly openingExtras: (handoffIndex: number) => View
}

const isBatonCall = ({ details }: Block): boolean => /^(mcp__)?baton_/.test(details.tool ?? '')

/** Looking around is folded away. What an agent says, changes and runs is not. */
const isRoutine = ({ type, details, result, children }: Block): boolean =>
  !['text', 'thinking', 'error'].includes(type) &&
  !(details.notice || details.patch || result?.details.failed || children.length > 0) &&
  result?.details.exitCode === undefined

/** A call that stands alone is not folded, unless it is to one of Baton's own tools. */
const stepsView = ({ folds }: BubbleProps, steps: readonly Block[]): readonly unknown[] =>
  groupAdjacent(steps, (a, b) => isRoutine(a) && isRoutine(b)).map((group) => {
    const all = (): readonly View[] => group.map((block) => blockView(block, folds))
    const calls = group.filter(({ type }) => type === 'tool_call').length
    const label = calls > 0 ? plural(calls, 'tool call') : plural(group.length, 'note')
    const isShown = group.length === 1 && !(isRoutine(group[0]) && isBatonCall(group[0]))
    return isShown ? all() : foldView(folds, `group ${group[0].id}`, label, all)
  })

/** Only agents' replies are Markdown. Prompts and errors show exactly as they are. */
const body = ({ folds }: BubbleProps, { key, kind, text, mark, steps }: Bubble): View => {
  if (text === '') return mark || steps.length > 0 ? nothing : html`<p class="muted">No text.</p>`
  const most = kind === 'prompt' ? PROMPT_CHARS : TEXT_CHARS
  const shown = folds.isOpen(key) ? text : clip(text, most)
  const label = `All ${plural(text.length, 'character')}`
  return html`${kind === 'reply' || kind === 'question' ? markdownView(shown) : html`<p class="plain">${shown}</p>`}
  ${text.length > most ? foldButton(label, folds.isOpen(key), () => folds.toggle(key)) : nothing}`
}

export const markBadges: Readonly<Record<string, Badge>> = {
  interrupted: ['Interrupted', 'stop', 'neutral'],
  joined: ['Joined the running turn', 'check', 'neutral'],
  late: ['Delivered with the next turn', 'check', 'neutral'],
}

const headerView = ({ task }: BubbleProps, bubble: Bubble): View => {
  const { role, kind, agentName, to, mark, handoffIndex } = bubble
  const record = task.agentChain[handoffIndex ?? -1]
  const markBadge = markBadges[mark ?? '']
  return html`<header>
    ${kind === 'error' ? icon('cross') : nothing}
    ${role === 'user' && !bubble.automatic ? 'You' : (agentName ?? 'Baton')}${to ? ` → ${to}` : ''}
    ${record && (to || kind === 'reply') ? html`<span class="muted">${to ? `handoff ${handoffIndex}` : settingsText(record)}</span>` : nothing}
    ${mark === 'live' ? html`${icon('spinner')}<span class="visually-hidden">is working</span>` : nothing}
    ${kind === 'withdrawn' ? html`<span class="badge">Withdrawn</span>` : nothing}
    ${record?.inTerminal && to ? html`<span class="badge">In the terminal</span>` : nothing}
    ${markBadge ? badge(markBadge) : nothing}
  </header>`
}

const bubbleView = (props: BubbleProps, bubble: Bubble): View => {
  const { role, kind, steps, mark, handoffIndex } = bubble
  return html`<article class="bubble stack ${role} ${kind}">
    ${headerView(props, bubble)} ${stepsView(props, steps)} ${body(props, bubble)}
    ${mark === 'opening' && handoffIndex !== null ? props.openingExtras(handoffIndex) : nothing}
  </article>`
}

/** Rewound messages stay in their place, folded. */
export const bubblesView = (props: BubbleProps, bubbles: readonly Bubble[]): View => {
  const groups = groupAdjacent(bubbles, (a, b) => a.rewound && b.rewound)
  const keyed = groups.map((group) => ({ key: group[0].key, group }))
  return repeatBy('key', keyed, ({ key, group }) => {
    const all = (): readonly View[] => group.map((bubble) => bubbleView(props, bubble))
    if (!group[0].rewound) return bubbleView(props, group[0])
    const label = `Rewound, ${plural(group.length, 'message')}`
    return html`<div class="stack rewound">
      ${foldView(props.folds, `rewound ${key}`, label, all)}
    </div>`
  })
}
