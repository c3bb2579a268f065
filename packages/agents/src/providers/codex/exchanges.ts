// Divides a past conversation into the user's messages, each with what the agent did after it.
import { list, match, nullable, struct } from '@baton/shared/internal'
import * as t from 'io-ts'
import type { Exchange } from '../../turn/queries.js'
import type { Activity } from '../../turn/turn.js'
import { callsOf, compacted, isToolCall, resultOf, thinkingOf } from './items.js'
import { Item } from './messages.js'

export const PastTurn = struct({
  id: t.string,
  rootTurnId: nullable(t.string),
  status: t.string,
  startedAt: nullable(t.number),
  items: list(t.unknown),
})
type PastTurn = t.TypeOf<typeof PastTurn>

interface PastThread {
  readonly cwd: string
  readonly createdAt: number
  /** By turn id. */
  readonly models: ReadonlyMap<string, string>
}

const activityOf = (cwd: string, item: Item, raw: string): readonly Activity[] => {
  if (isToolCall(item)) return [...callsOf(cwd, item, raw), resultOf(item, raw)]
  if (item.type === 'contextCompaction') return [compacted]
  const thinking = item.type === 'reasoning' && thinkingOf(item)
  if (thinking) return [{ type: 'thinking', content: thinking, raw }]
  return 'text' in item && item.text ? [{ type: 'text', content: item.text, raw }] : []
}

const inputOf = (item: Item): string | null => {
  if (item.type === 'enteredReviewMode') return `/review ${item.review}`
  return item.type === 'userMessage' ? item.content.map((part) => part.text).join('') : null
}

type Draft = { -readonly [K in keyof Exchange]: Exchange[K] } & { activity: Activity[] }

export const exchangesOf = (
  turns: readonly PastTurn[],
  thread: PastThread,
): readonly Exchange[] => {
  const exchanges: Draft[] = []
  // Codex lists the reviewer's inner turn just before the review, whose result it does not have.
  const outer = turns.filter((turn, at) => turn.rootTurnId !== (turns[at + 1]?.id ?? ''))
  for (const turn of outer) {
    const startedAt = new Date((turn.startedAt ?? thread.createdAt) * 1000).toISOString()
    const blank = { startedAt, model: thread.models.get(turn.id) ?? null, output: '' }
    for (const stored of turn.items) {
      const item = match(Item, stored)
      const input = item && inputOf(item)
      if (input !== null) exchanges.push({ ...blank, input, activity: [], checkpoint: null })
      const exchange = exchanges.at(-1)
      if (!item || !exchange) continue
      exchange.activity.push(...activityOf(thread.cwd, item, JSON.stringify(stored)))
      if ('text' in item && item.text) exchange.output = item.text
    }
    // A copy can end only where a turn does, and so not just before a message that joined one.
    const last = exchanges.at(-1)
    if (last && turn.status !== 'inProgress') last.checkpoint = turn.id
  }
  return exchanges
}
