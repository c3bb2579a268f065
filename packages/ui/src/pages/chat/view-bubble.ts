import { clip, plural } from '@baton/shared/internal'
import { html, nothing, type TemplateResult } from 'lit'
import type { Block } from '../../app/activity-blocks.js'
import type { Send } from '../../app/messages.js'
import '../../elements/markdown-text.js'
import { blockView } from '../../views/activity-block.js'
import type { View } from '../../views/controls.js'
import { icon } from '../../views/icons.js'
import type { Bubble } from './bubbles.js'
import type { Msg } from './messages.js'

const PROMPT_CHARS = 600
const TEXT_CHARS = 20_000

interface Folds {
  readonly unfolded: ReadonlySet<string>
  readonly send: Send<Msg>
}

const foldButton = ({ unfolded, send }: Folds, key: string, label: string): TemplateResult =>
  html`<button
    class="quiet disclosure"
    aria-expanded=${unfolded.has(key)}
    @click=${() => send({ type: 'ToggledFold', key })}
  >
    ${icon('chevron')} ${label}
  </button>`

/** Text stands alone, and each run of anything else between two texts folds into one line. */
const runsOf = (steps: readonly Block[]): readonly (readonly Block[])[] => {
  const runs: Block[][] = []
  for (const block of steps) {
    const last = runs.at(-1)
    if (last && block.type !== 'text' && last[0]?.type !== 'text') last.push(block)
    else runs.push([block])
  }
  return runs
}

const runView = (folds: Folds, run: readonly Block[]): View => {
  const show = (block: Block): TemplateResult =>
    blockView(block, folds.unfolded.has(`block ${block.id}`), () =>
      folds.send({ type: 'ToggledFold', key: `block ${block.id}` }),
    )
  const [first] = run
  if (!first || first.type === 'text') return first ? show(first) : nothing
  const calls = run.filter(({ type }) => type === 'tool_call').length
  const key = `run ${first.id}`
  return html`${foldButton(folds, key, calls > 0 ? plural(calls, 'tool call') : plural(run.length, 'note'))}
  ${folds.unfolded.has(key) ? run.map(show) : nothing}`
}

/** Only agents' replies are Markdown. Prompts and errors show exactly as they are. */
const body = (folds: Folds, { key, kind, text, live, steps }: Bubble): View => {
  if (text === '') return live || steps.length > 0 ? nothing : html`<p class="muted">No text.</p>`
  const most = kind === 'prompt' ? PROMPT_CHARS : TEXT_CHARS
  const shown = folds.unfolded.has(key) ? text : clip(text, most)
  return html`${kind === 'reply' || kind === 'question' ? html`<markdown-text .text=${shown}></markdown-text>` : html`<p class="plain">${shown}</p>`}
  ${text.length > most ? foldButton(folds, key, `All ${plural(text.length, 'character')}`) : nothing}`
}

export const bubbleView = (folds: Folds, bubble: Bubble): TemplateResult => {
  const { role, kind, agentName, to, queued, live, steps } = bubble
  return html`<article class="bubble ${role} ${kind}">
    <header>
      ${kind === 'error' ? icon('cross') : nothing}
      ${role === 'user' ? 'You' : (agentName ?? 'Baton')}${to ? ` → ${to}` : ''}
      ${live ? html`${icon('spinner')}<span class="visually-hidden">is working</span>` : nothing}
      ${kind === 'withdrawn' ? html`<span class="badge">Withdrawn</span>` : nothing}
      ${queued ? html`<span class="badge">${icon('clock')} Queued</span>` : nothing}
    </header>
    ${runsOf(steps).map((run) => runView(folds, run))} ${body(folds, bubble)}
  </article>`
}
