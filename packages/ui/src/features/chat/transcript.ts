// A task's messages and activity as one story in order of time, with each handoff's part nested in it.
import type { HandoffRecord, Message, PhaseEvent, Task } from '@baton/shared'
import { groupBy } from 'fp-ts/lib/ReadonlyNonEmptyArray.js'
import { stripTerminalCodes, toBlocks, type Block } from '../handoffs/blocks.js'

interface Placed {
  readonly key: string
  readonly at: string
  /** The handoff that it belongs to, or -1. */
  readonly owner: number
  readonly rewound: boolean
}

export interface HandoffRow extends Placed {
  readonly type: 'handoff'
  readonly handoffIndex: number
  readonly record: HandoffRecord
  /** Null for the agent that talks with the user, whose rows are the transcript's own. */
  readonly rows: readonly Row[] | null
}

export type Row =
  | HandoffRow
  | (Placed & { readonly type: 'message'; readonly message: Message })
  | (Placed & { readonly type: 'block'; readonly block: Block })

const TOP = -1
const NOT_YET = '9999'
/** A handoff has a row of its own, and the user's words are messages. */
const MARKERS = ['agent_spawn', 'agent_complete', 'user']
const orderAtOneTime = { message: 0, handoff: 1, block: 2 }

const ownerOf = ({ handoffIndex, deliveredTo }: Message): number =>
  handoffIndex ?? deliveredTo ?? TOP

/** When each message took its place. One that was queued, or joined a turn, did so after it was written. */
const withTimes = (
  messages: readonly Message[],
  events: readonly PhaseEvent[],
): readonly (readonly [Message, string])[] => {
  const deliveries = events.filter(({ type }) => type === 'user')
  let latest = ''
  return messages
    .filter(({ queued }) => !queued)
    .toSorted((a, b) => a.place - b.place)
    .map((message) => {
      const { steers, timestamp, text } = message
      const delivery =
        steers && deliveries.find((it) => it.timestamp >= timestamp && it.content.includes(text))
      const at = delivery ? delivery.timestamp : timestamp
      latest = at > latest ? at : latest
      return [message, latest]
    })
}

const END_CHARS = 200

const endOf = (text: string): string => text.trimEnd().slice(-END_CHARS).replace(/\s+/g, '')

/** A reply is what its turn said last, so it needs no row while the turn's blocks end with it. */
const isShownByBlocks = (
  { kind, since, text, timestamp }: Message,
  blocks: readonly Block[],
): boolean => {
  if (kind !== 'reply') return false
  const said = blocks
    .filter(
      (it) => it.type === 'text' && it.timestamp >= (since ?? '') && it.timestamp <= timestamp,
    )
    .map(({ content }) => content)
  const [shown, reply] = [endOf(said.join('\n')), endOf(stripTerminalCodes(text))]
  return (
    shown !== '' && (shown.endsWith(reply) || (text.length > END_CHARS && reply.endsWith(shown)))
  )
}

/** What the card at the transcript's end says already. */
const isOnCard = ({ status, openQuestions }: Task, { kind, text }: Message): boolean => {
  if (kind === 'question') return openQuestions.some((it) => it.questions.join('\n\n') === text)
  if (kind === 'notice') return status.type === 'waiting' && status.detail === text
  return kind === 'error' && status.type === 'failed' && status.message === text
}

export const transcriptOf = (
  task: Task,
  messages: readonly Message[],
  events: readonly PhaseEvent[],
): readonly Row[] => {
  const { agentChain } = task
  const timed = withTimes(messages, events)
  const placed = (key: string, at: string, owner: number): Placed => ({
    key,
    at,
    owner,
    rewound: agentChain[owner]?.rewound ?? false,
  })

  const byHandoff = groupBy((it: PhaseEvent) => String(it.handoffIndex ?? TOP))(
    events.filter(({ type }) => !MARKERS.includes(type)),
  )
  const messageTimes = timed.map(([, at]) => at)
  const breaksOf = (index: string): readonly string[] => [
    ...messageTimes,
    ...(agentChain[Number(index)]?.turns ?? []).map((it) => it.startedAt),
  ]
  const blocks = new Map(
    Object.entries(byHandoff).map(([index, own]) => [
      Number(index),
      toBlocks(own, breaksOf(index)),
    ]),
  )
  const blockRows = [...blocks].flatMap(([owner, own]) =>
    own.map((block): Row => ({
      ...placed(`b${block.id}`, block.timestamp, owner),
      type: 'block',
      block,
    })),
  )

  const prompts = new Map(
    timed.flatMap(([it, at]) => (it.kind === 'prompt' ? [[ownerOf(it), at]] : [])),
  )
  const isLatest = (message: Message): boolean =>
    !timed.some(([it]) => it.text === message.text && it.seq > message.seq)
  const messageRows = timed
    .filter(([it]) => it.kind !== 'prompt' && !(isOnCard(task, it) && isLatest(it)))
    .filter(([it]) => !isShownByBlocks(it, blocks.get(ownerOf(it)) ?? []))
    .map(([message, at]): Row => ({
      ...placed(`m${message.seq}`, at, ownerOf(message)),
      type: 'message',
      message,
    }))

  const own = [...messageRows, ...blockRows]
  const shown = new Set([
    ...own.map(({ owner }) => owner),
    ...prompts.keys(),
    ...task.openHandoffs.map((it) => it.handoffIndex),
  ])
  // A set visits what is added to it on the way, so this reaches every caller.
  for (const index of shown) shown.add(agentChain[index]?.parentIndex ?? TOP)

  const isNested = (index: number): boolean =>
    prompts.has(index) || (agentChain[index]?.parentIndex ?? null) !== null
  const headers = [...shown].flatMap((handoffIndex): Row[] => {
    const record = agentChain[handoffIndex]
    if (!record) return []
    const at = prompts.get(handoffIndex) ?? record.startedAt ?? record.completedAt ?? NOT_YET
    const header = {
      ...placed(`h${handoffIndex}`, at, record.parentIndex ?? TOP),
      rewound: record.rewound,
    }
    return [{ ...header, type: 'handoff', handoffIndex, record, rows: null }]
  })

  const inOrder = [...own, ...headers].sort((a, b) =>
    a.at === b.at ? orderAtOneTime[a.type] - orderAtOneTime[b.type] : a.at < b.at ? -1 : 1,
  )
  const within = groupBy(({ owner }: Row) => String(isNested(owner) ? owner : TOP))(inOrder)
  const rowsOf = (index: number): readonly Row[] =>
    (within[index] ?? []).map((row) =>
      row.type === 'handoff' && isNested(row.handoffIndex)
        ? { ...row, rows: rowsOf(row.handoffIndex) }
        : row,
    )
  return rowsOf(TOP)
}
