// A conversation's messages, each shown together with the activity of its turn.
import type { Message, PhaseEvent, Task } from '@baton/shared'
import { clip, plural } from '@baton/shared/internal'
import { groupBy } from 'fp-ts/lib/ReadonlyNonEmptyArray.js'
import { html, nothing } from 'lit'
import { foldButton, icon, markdownView } from '../../controls/index.js'
import type { View, ViewProps } from '../../core/index.js'
import { blockView, toBlocks, type Block } from '../handoffs/blocks.js'

const PROMPT_CHARS = 600
const TEXT_CHARS = 20_000

type Shown = Pick<Message, 'pane' | 'role' | 'kind' | 'agentName' | 'to' | 'text' | 'queued'>

export interface Bubble extends Shown {
  /** A reply keeps the key that it had while it streamed. */
  readonly key: string
  /** What the agent said and did in the turn before `text`. */
  readonly steps: readonly Block[]
  readonly live: boolean
}

type Steps = Bubble['steps']
type Events = readonly PhaseEvent[]
type ByHandoff = Readonly<Record<string, Events>>

const blocksOf = (events: ByHandoff, index: number | null, from: string, to?: string): Steps => {
  const inTurn = ({ timestamp: at }: PhaseEvent): boolean => at >= from && at <= (to ?? at)
  return toBlocks(events[String(index)]?.filter(inTurn) ?? [])
}

const messageBubble = (events: ByHandoff, message: Message): Bubble => {
  const { kind, handoffIndex, since, timestamp, text, seq } = message
  if (kind !== 'reply' || since === null)
    return { ...message, key: String(seq), steps: [], live: false }
  // Drop the steps that the reply repeats: a plain program's lines, and a model's last message.
  const steps = blocksOf(events, handoffIndex, since, timestamp).filter(
    (block) => block.type !== 'text' || (block.isMarkdown && !text.includes(block.content.trim())),
  )
  return { ...message, key: `${handoffIndex} ${since}`, steps, live: false }
}

const emptyReply = { role: 'agent', kind: 'reply', to: null, text: '', queued: false } as const

/** A bubble for each turn that is still running, and so has no message yet. */
const runningBubbles = (events: ByHandoff, task: Task, known: ReadonlySet<string>): Bubble[] =>
  task.openHandoffs.flatMap(({ handoffIndex, agentName, role, state }) => {
    const record = task.agentChain[handoffIndex]
    const turn = record?.turns.at(-1)
    const isProgram = record?.provider === 'event-stream' && !role.endsWith('node')
    const key = `${handoffIndex} ${turn?.startedAt}`
    if (!turn || turn.endedAt !== null || isProgram || known.has(key)) return []
    const pane = role === 'lead' || role === 'entry_node' ? 'conversation' : 'collaboration'
    const steps = blocksOf(events, handoffIndex, turn.startedAt)
    return { ...emptyReply, key, pane, agentName, steps, live: state === 'running' }
  })

export const bubblesOf = (messages: readonly Message[], task: Task, activity: Events): Bubble[] => {
  const events = groupBy((event: PhaseEvent) => String(event.handoffIndex))(activity)
  const inOrder = messages.toSorted((a, b) => a.place - b.place)
  const done = inOrder.map((message) => messageBubble(events, message))
  const live = runningBubbles(events, task, new Set(done.map(({ key }) => key)))
  return [...done.filter(({ queued }) => !queued), ...live, ...done.filter(({ queued }) => queued)]
}

type Props = ViewProps<{ unfolded: ReadonlySet<string> }, { type: 'ToggledFold'; key: string }>

const fold = ({ model, send }: Props, key: string, label: string): View =>
  foldButton(label, model.unfolded.has(key), () => send({ type: 'ToggledFold', key }))

/** Each text is a group of its own. The other steps between two texts form one folded group. */
const groupSteps = (steps: Steps): readonly Steps[] => {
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
