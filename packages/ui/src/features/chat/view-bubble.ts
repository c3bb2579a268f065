import { clip, plural } from '@baton/shared/internal'
import { html, nothing } from 'lit'
import { foldButton, icon, markdownView } from '../../controls/index.js'
import type { View, ViewProps } from '../../core/index.js'
import type { Block } from '../handoffs/blocks.js'
import { blockView } from '../handoffs/view-block.js'
import type { Bubble } from './bubbles.js'
import type { Model, Msg } from './update-conversation.js'

const PROMPT_CHARS = 600
const TEXT_CHARS = 20_000

type Props = ViewProps<Model, Msg>

const fold = ({ model, send }: Props, key: string, label: string): View =>
  foldButton(label, model.unfolded.has(key), () => send({ type: 'ToggledFold', key }))

/** Each text is a group of its own. The other steps between two texts form one folded group. */
const groupSteps = (steps: readonly Block[]): readonly (readonly Block[])[] => {
  const groups: Block[][] = []
  for (const block of steps) {
    const last = groups.at(-1)
    if (last && block.type !== 'text' && last[0]?.type !== 'text') last.push(block)
    else groups.push([block])
  }
  return groups
}

const groupView = (props: Props, group: readonly Block[]): View => {
  const show = (block: Block): View =>
    blockView(block, props.model.unfolded.has(`block ${block.id}`), () =>
      props.send({ type: 'ToggledFold', key: `block ${block.id}` }),
    )
  const [first] = group
  if (!first || first.type === 'text') return first ? show(first) : nothing
  const calls = group.filter(({ type }) => type === 'tool_call').length
  const key = `group ${first.id}`
  return html`${fold(props, key, calls > 0 ? plural(calls, 'tool call') : plural(group.length, 'note'))}
  ${props.model.unfolded.has(key) ? group.map(show) : nothing}`
}

/** Only agents' replies are Markdown. Prompts and errors show exactly as they are. */
const body = (props: Props, { key, kind, text, live, steps }: Bubble): View => {
  if (text === '') return live || steps.length > 0 ? nothing : html`<p class="muted">No text.</p>`
  const most = kind === 'prompt' ? PROMPT_CHARS : TEXT_CHARS
  const shown = props.model.unfolded.has(key) ? text : clip(text, most)
  return html`${kind === 'reply' || kind === 'question' ? markdownView(shown) : html`<p class="plain">${shown}</p>`}
  ${text.length > most ? fold(props, key, `All ${plural(text.length, 'character')}`) : nothing}`
}

export const bubbleView = (props: Props, bubble: Bubble): View => {
  const { role, kind, agentName, to, queued, live, steps } = bubble
  return html`<article class="bubble stack ${role} ${kind}">
    <header>
      ${kind === 'error' ? icon('cross') : nothing}
      ${role === 'user' ? 'You' : (agentName ?? 'Baton')}${to ? ` → ${to}` : ''}
      ${live ? html`${icon('spinner')}<span class="visually-hidden">is working</span>` : nothing}
      ${kind === 'withdrawn' ? html`<span class="badge">Withdrawn</span>` : nothing}
      ${queued ? html`<span class="badge">${icon('clock')} Queued</span>` : nothing}
    </header>
    ${groupSteps(steps).map((group) => groupView(props, group))} ${body(props, bubble)}
  </article>`
}
