import type { PhaseEvent } from '@baton/shared'
import { clip } from '@baton/shared/internal'
import { html, nothing } from 'lit'
import { button, icon, markdownView, type IconName } from '../../controls/index.js'
import type { View } from '../../core/index.js'

const TERMINAL_CODES = new RegExp(`${String.fromCharCode(27)}\\[[\\d;?]*[A-Za-z]`, 'g')
const SUMMARY_CHARS = 80
/** What fits on one line of the narrowest pane. */
const ONE_LINE_CHARS = 40
/** More text than this is folded like a tool's result. */
const TEXT_CHARS = 50_000

/** Events that are shown as one: the pieces of a streamed message, or a program's output lines. */
export interface Block extends PhaseEvent {
  readonly isMarkdown: boolean
}

const messageIdOf = (event: PhaseEvent): unknown => event.metadata?.message

const belongsTo = (block: Block, event: PhaseEvent): boolean =>
  block.type === 'text' &&
  event.type === 'text' &&
  block.handoffIndex === event.handoffIndex &&
  messageIdOf(block) === messageIdOf(event)

export const toBlocks = (events: readonly PhaseEvent[]): readonly Block[] => {
  const blocks: (Block & { content: string })[] = []
  for (const recorded of events) {
    if (recorded.metadata?.unknown) continue
    const event = { ...recorded, content: recorded.content.replace(TERMINAL_CODES, '') }
    const last = blocks.at(-1)
    const separator = last?.isMarkdown ? '' : '\n'
    if (last && belongsTo(last, event)) last.content += separator + event.content
    else blocks.push({ ...event, isMarkdown: messageIdOf(event) !== undefined })
  }
  return blocks
}

export const activityIcons: Readonly<Record<string, IconName>> = {
  tool_call: 'tool',
  tool_result: 'back',
  error: 'alert',
  text: 'chat',
}

/** The start of a text, as one line. */
export const summaryLine = (text: string): string => {
  const start = text.slice(0, SUMMARY_CHARS * 4)
  return clip(start.replace(/\s+/g, ' ').trim(), SUMMARY_CHARS)
}

/** One line of activity. With `toggle`, it is a button that expands. */
export const stepView = (summary: View, tone: string, open: boolean, toggle?: () => void): View =>
  toggle
    ? button(summary, toggle, { look: `step ${tone}`, expanded: open })
    : html`<div class="step ${tone}">${summary}</div>`

/** Text shows in full. A tool's call or result shows as one line, which expands if it is longer. */
export const blockView = (block: Block, open: boolean, toggle: () => void): View => {
  const { type, content } = block
  if (type === 'text' && content.length <= TEXT_CHARS)
    return block.isMarkdown ? markdownView(content) : html`<p class="plain">${content}</p>`
  if (type === 'error') return html`<p class="failure plain">${content}</p>`
  const line = summaryLine(content.replace(/^mcp__baton__/, ''))
  const tone = block.metadata?.failed ? 'bad-text' : 'muted'
  const summary = html`${icon(activityIcons[type] ?? 'dot')}<span>${line || 'No output'}</span>`
  const fits = content.length <= ONE_LINE_CHARS && !content.trim().includes('\n')
  return html`${stepView(summary, tone, open, fits ? undefined : toggle)}
  ${open ? html`<pre tabindex="0">${content}</pre>` : nothing}`
}
