import { clip } from '@baton/shared/internal'
import { html, nothing, type TemplateResult } from 'lit'
import type { Block } from '../app/activity-blocks.js'
import '../elements/markdown-text.js'
import { icon, type IconName } from './icons.js'

const FOLDED_CHARS = 80
/** What fits on one line of the narrowest pane. */
const WHOLE_CHARS = 40
/** More text than this is folded like a tool's result. */
const TEXT_CHARS = 50_000

export const activityIcons: Readonly<Record<string, IconName>> = {
  tool_call: 'tool',
  tool_result: 'back',
  error: 'alert',
  text: 'chat',
}

/** The start of a text, as one line. */
export const foldedLine = (text: string): string =>
  clip(
    text
      .slice(0, FOLDED_CHARS * 4)
      .replace(/\s+/g, ' ')
      .trim(),
    FOLDED_CHARS,
  )

/** Text shows whole. Anything else is one line, which opens when there is more. */
export const blockView = (block: Block, open: boolean, toggle: () => void): TemplateResult => {
  const { type, content } = block
  if (type === 'text' && content.length <= TEXT_CHARS)
    return block.isMarkdown
      ? html`<markdown-text .text=${content}></markdown-text>`
      : html`<p class="plain">${content}</p>`
  if (type === 'error') return html`<p class="failure plain">${content}</p>`
  const line = foldedLine(content.replace(/^mcp__baton__/, ''))
  const tone = block.metadata?.failed ? 'bad-text' : 'muted'
  const summary = html`${icon(activityIcons[type] ?? 'dot')}<span>${line || 'No output'}</span>`
  return content.length <= WHOLE_CHARS && !content.trim().includes('\n')
    ? html`<div class="step ${tone}">${summary}</div>`
    : html`<button class="step ${tone}" aria-expanded=${open} @click=${toggle}>${summary}</button>
        ${open ? html`<pre tabindex="0">${content}</pre>` : nothing}`
}
