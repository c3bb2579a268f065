// A conversation's messages, each together with the activity that led up to it.
import type { Message, PhaseEvent, Task } from '@baton/shared'
import { groupBy } from 'fp-ts/lib/ReadonlyNonEmptyArray.js'
import { toBlocks, type Block } from '../handoffs/blocks.js'

export interface Bubble extends Pick<
  Message,
  'pane' | 'role' | 'kind' | 'agentName' | 'to' | 'text'
> {
  readonly automatic?: boolean
  /** A reply keeps the key that it had while it streamed. */
  readonly key: string
  /** The handoff that said it, or that was given it. */
  readonly handoffIndex: number | null
  /** What the agent said and did before `text`, also in earlier turns that had no reply. */
  readonly steps: readonly Block[]
  readonly rewound: boolean
  readonly mark: 'live' | 'interrupted' | 'opening' | 'joined' | 'late' | null
}

/** Gives the steps that a handoff began by a time, and that no earlier bubble shows. */
type TakeSteps = (handoffIndex: number, to: string | null) => readonly Block[]

const stepTaker = (activity: readonly PhaseEvent[]): TakeSteps => {
  const events = groupBy((event: PhaseEvent) => String(event.handoffIndex))(activity)
  const left = new Map<number, readonly Block[]>()
  return (index, to) => {
    const blocks = left.get(index) ?? toBlocks(events[index] ?? [])
    const isTaken = ({ timestamp: at }: Block): boolean => at <= (to ?? at)
    left.set(
      index,
      blocks.filter((it) => !isTaken(it)),
    )
    // The user's words have a bubble of their own.
    return blocks.filter((it) => isTaken(it) && it.type !== 'user')
  }
}

const agentBubble = (
  task: Task,
  handoffIndex: number,
  pane: Bubble['pane'],
): Omit<Bubble, 'key'> => {
  const { agentName = null, rewound = false } = task.agentChain[handoffIndex] ?? {}
  const reply = { role: 'agent', kind: 'reply', to: null, text: '', steps: [], mark: null } as const
  return { ...reply, pane, agentName, handoffIndex, rewound }
}

/** For a message that went to an agent: whether it began the handoff, or joined a turn of it. */
export const deliveryMark = (task: Task, message: Message): Bubble['mark'] => {
  const { kind, deliveredTo, steers, text, timestamp } = message
  if (kind === 'prompt') return 'opening'
  const record = task.agentChain[deliveredTo ?? -1]
  if (!record) return null
  if (timestamp <= (record.startedAt ?? timestamp)) return 'opening'
  if (!steers) return null
  // A message that missed its turn is a follow-up too, but one that came between two turns.
  const told = record.followUps.find(({ at, input }) => at >= timestamp && input.includes(text))
  const hasJoined = record.turns.some(
    ({ startedAt, endedAt }) => told && startedAt < told.at && (!endedAt || told.at < endedAt),
  )
  return hasJoined ? 'joined' : 'late'
}

const replyBubble = (task: Task, take: TakeSteps, shown: Bubble, message: Message): Bubble => {
  const { handoffIndex, since, timestamp, text } = message
  if (handoffIndex === null || since === null) return shown
  // Drop the steps that the reply repeats: a plain program's lines, and a model's last message.
  const steps = take(handoffIndex, timestamp).filter(
    (block) => block.type !== 'text' || (block.isMarkdown && !text.includes(block.content.trim())),
  )
  const record = task.agentChain[handoffIndex]
  const mark =
    record?.interrupted && record.turns.at(-1)?.startedAt === since ? 'interrupted' : null
  return { ...shown, key: `${handoffIndex} ${since}`, steps, mark }
}

/** A message in the middle of a turn comes after what the agent had done by then. */
const messageBubbles = (task: Task, take: TakeSteps, message: Message): readonly Bubble[] => {
  const { kind, pane, seq, timestamp, deliveredTo } = message
  const handoffIndex = message.handoffIndex ?? deliveredTo
  const record = task.agentChain[handoffIndex ?? -1]
  const to = message.to ?? task.agentChain[deliveredTo ?? -1]?.agentName ?? null
  const [mark, rewound] = [deliveryMark(task, message), record?.rewound ?? false]
  const shown = { ...message, key: String(seq), handoffIndex, to, steps: [], rewound, mark }
  if (kind === 'reply') return [replyBubble(task, take, shown, message)]
  const turn = record?.turns.findLast(({ startedAt }) => startedAt <= timestamp)
  const isMidTurn = (mark === 'joined' || kind === 'question') && record?.parentIndex === null
  const steps = turn && isMidTurn ? take(handoffIndex ?? -1, timestamp) : []
  if (handoffIndex === null || steps.length === 0) return [shown]
  return [{ ...agentBubble(task, handoffIndex, pane), key: `before ${seq}`, steps }, shown]
}

/** A turn has no message while it runs, nor if it was interrupted before it had replied. */
const turnBubble = (task: Task, take: TakeSteps, index: number, pane: Bubble['pane']): Bubble[] => {
  const record = task.agentChain[index]
  const turn = record?.turns.at(-1)
  if (!record) return []
  const steps = turn ? take(index, null) : []
  const mark = record.interrupted ? 'interrupted' : record.state === 'running' ? 'live' : null
  return [{ ...agentBubble(task, index, pane), key: `${index} ${turn?.startedAt}`, steps, mark }]
}

const runningBubbles = (task: Task, take: TakeSteps): readonly Bubble[] =>
  task.openHandoffs.flatMap(({ handoffIndex, role }) => {
    const record = task.agentChain[handoffIndex]
    const isProgram = record?.provider === 'event-stream' && !role.endsWith('node')
    if (record?.turns.at(-1)?.endedAt !== null || isProgram) return []
    const pane = role === 'lead' || role === 'entry_node' ? 'conversation' : 'collaboration'
    return turnBubble(task, take, handoffIndex, pane).filter((it) => it.mark || it.steps.length > 0)
  })

/** What belongs to no handoff, such as an answer, is rewound with the work that came before it. */
const spreadRewound = (bubbles: readonly Bubble[]): readonly Bubble[] => {
  let rewound = false
  return bubbles.map((bubble) => {
    if (bubble.handoffIndex !== null || bubble.kind === 'message') rewound = bubble.rewound
    return { ...bubble, rewound }
  })
}

/** The messages that wait are left out. They show beside the message box. */
export const bubblesOf = (
  messages: readonly Message[],
  task: Task,
  activity: readonly PhaseEvent[],
): readonly Bubble[] => {
  const take = stepTaker(activity)
  const inOrder = messages.filter(({ queued }) => !queued).sort((a, b) => a.place - b.place)
  const said = inOrder.flatMap((message) => messageBubbles(task, take, message))
  const keys = new Set(said.map(({ key }) => key))
  const isNew = ({ key }: Bubble): boolean => !keys.has(key)
  const lastOf = new Map(said.map((bubble) => [bubble.handoffIndex, bubble]))
  const done = said.flatMap((bubble) => {
    const index = bubble.handoffIndex ?? -1
    const isCutShort = lastOf.get(index) === bubble && task.agentChain[index]?.interrupted
    return [bubble, ...(isCutShort ? turnBubble(task, take, index, bubble.pane).filter(isNew) : [])]
  })
  return spreadRewound([...done, ...runningBubbles(task, take).filter(isNew)])
}
