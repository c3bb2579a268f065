// Puts a conversation's messages together with the activity of their turns.
import type { Message, PhaseEvent, Task } from '@baton/shared'
import { toBlocks, type Block } from '../handoffs/blocks.js'

type Shown = Pick<Message, 'pane' | 'role' | 'kind' | 'agentName' | 'to' | 'text' | 'queued'>

export interface Bubble extends Shown {
  /** A reply keeps the key that it had while it streamed. */
  readonly key: string
  /** What the agent said and did in the turn before `text`. */
  readonly steps: readonly Block[]
  readonly live: boolean
}

type Steps = Bubble['steps']
type ByHandoff = ReadonlyMap<number | null, readonly PhaseEvent[]>

const groupByHandoff = (events: readonly PhaseEvent[]): ByHandoff => {
  const groups = new Map<number | null, PhaseEvent[]>()
  for (const event of events) {
    const group = groups.get(event.handoffIndex) ?? []
    groups.set(event.handoffIndex, group)
    group.push(event)
  }
  return groups
}

const blocksOf = (events: ByHandoff, index: number | null, from: string, to?: string): Steps => {
  const inTurn = ({ timestamp: at }: PhaseEvent): boolean => at >= from && at <= (to ?? at)
  return toBlocks(events.get(index)?.filter(inTurn) ?? [])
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
const runningBubbles = (
  events: ByHandoff,
  task: Task,
  known: ReadonlySet<string>,
): readonly Bubble[] =>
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

export const bubblesOf = (
  messages: readonly Message[],
  task: Task,
  activity: readonly PhaseEvent[],
): readonly Bubble[] => {
  const events = groupByHandoff(activity)
  const done = messages
    .toSorted((a, b) => a.place - b.place)
    .map((message) => messageBubble(events, message))
  const live = runningBubbles(events, task, new Set(done.map(({ key }) => key)))
  return [...done.filter(({ queued }) => !queued), ...live, ...done.filter(({ queued }) => queued)]
}
