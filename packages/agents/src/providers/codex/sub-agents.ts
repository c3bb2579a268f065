// Codex runs each sub-agent in a thread of its own. Its activity goes under the call that started it.
import { toolResult, withDetails } from '../../turn/activity.js'
import type { Activity } from '../../turn/turn.js'
import { isToolCall, subAgentsOf } from './items.js'
import type { Item, Notification } from './messages.js'
import { threadReader, type ThreadReader } from './thread-reader.js'

type Emit = (activity: Activity) => void

interface SubAgent {
  readonly reader: ThreadReader
  readonly emit: Emit
  /** Gives the call that started it a result. Null once that is done, or if it is an older one. */
  answer: ((text: string, failed: boolean) => void) | null
  isRunning: boolean
}

interface SubAgents {
  /** Follows the sub-agents that a completed item names. `emitCaller` emits where the item is. */
  readonly follow: (item: Item, emitCaller: Emit) => void
  readonly read: (thread: string, message: Notification, raw: string) => void
  readonly areRunning: () => boolean
  readonly close: () => void
}

export const subAgents = (worktree: string, emit: Emit): SubAgents => {
  const agents = new Map<string, SubAgent>()
  /** A sub-agent may speak before Codex says which call started it. */
  const early = new Map<string, [Notification, string][]>()

  const follow: SubAgents['follow'] = (item, emitCaller) => {
    if (!isToolCall(item)) return
    const { threads, areNew } = subAgentsOf(item)
    const nested: Emit = (it) => emit(withDetails(it, { parentCallId: item.id }))
    const answer = (text: string, failed: boolean): void =>
      emitCaller(toolResult(item.id, text, failed, ''))
    for (const thread of threads.filter((it) => !agents.has(it))) {
      const reader = threadReader(worktree, nested)
      agents.set(thread, {
        reader,
        emit: nested,
        answer: areNew ? answer : null,
        isRunning: areNew,
      })
      for (const [message, raw] of early.get(thread) ?? []) read(thread, message, raw)
      early.delete(thread)
    }
  }

  const read: SubAgents['read'] = (thread, message, raw) => {
    const agent = agents.get(thread)
    if (!agent)
      return void (early.get(thread)?.push([message, raw]) ?? early.set(thread, [[message, raw]]))
    agent.reader.read(message, raw)
    if (message.method === 'item/completed') follow(message.params.item, agent.emit)
    if (message.method === 'turn/started') agent.isRunning = true
    if (message.method !== 'turn/completed') return
    const { status, error } = message.params.turn
    agent.answer?.(error?.message ?? agent.reader.output(), status !== 'completed')
    agent.answer = null
    agent.isRunning = false
  }

  return {
    follow,
    read,
    areRunning: () => [...agents.values()].some((agent) => agent.isRunning),
    close: () =>
      agents.forEach(({ reader, answer }) => {
        reader.close()
        answer?.('It was still running when the turn ended.', true)
      }),
  }
}
