// Turns the notifications of one thread, the agent's or a sub-agent's, into activity.
import { notice, todoList, toolResult } from '../../turn/activity.js'
import { textStream } from '../../turn/text-stream.js'
import type { Activity } from '../../turn/turn.js'
import { errorOf } from './errors.js'
import { callsOf, compacted, isToolCall, resultOf, subAgentsOf, thinkingOf } from './items.js'
import type { Item, Notification } from './messages.js'

const PARTIAL_OUTPUT_CHARS = 16 * 1024

export interface ThreadReader {
  readonly read: (message: Notification, raw: string) => void
  /** Its latest message. */
  readonly output: () => string
  /** Emits what is left of a message, and a result for each call that has none. */
  readonly close: () => void
}

export const threadReader = (worktree: string, emit: (it: Activity) => void): ThreadReader => {
  const text = textStream(emit)
  const thinking = textStream(emit, 'thinking')
  /** What each running call has printed so far. */
  const openCalls = new Map<string, string>()
  let output = ''

  const onStarted = (item: Item, raw: string): void => {
    // A search has no query until it completes.
    if (!isToolCall(item) || item.type === 'webSearch') return
    openCalls.set(item.id, '')
    callsOf(worktree, item, raw).forEach((call) => emit(call))
  }

  const onCompleted = (item: Item, raw: string): void => {
    if (item.type === 'reasoning') thinking.finish(thinkingOf(item), raw)
    if (item.type === 'contextCompaction') emit(compacted)
    if (item.type === 'plan') emit({ type: 'text', content: item.text, raw })
    if (item.type === 'agentMessage') {
      const said = text.finish(item.text, raw)
      if (said && item.questions.length === 0) output = said
    }
    if (!isToolCall(item)) return
    if (!openCalls.delete(item.id)) callsOf(worktree, item, raw).forEach((call) => emit(call))
    // The result of starting a sub-agent is its answer, which comes later.
    const { threads, areNew } = subAgentsOf(item)
    if (!areNew || threads.length === 0) emit(resultOf(item, raw))
  }

  const read = ({ method, params }: Notification, raw: string): void => {
    switch (method) {
      case 'item/started':
        return onStarted(params.item, raw)
      case 'item/completed':
        return onCompleted(params.item, raw)
      case 'item/agentMessage/delta':
        return text.add(params.delta)
      case 'item/reasoning/summaryPartAdded':
        return thinking.peek() ? thinking.add('\n\n') : undefined
      case 'item/reasoning/summaryTextDelta':
        return thinking.add(params.delta)
      case 'item/commandExecution/outputDelta': {
        const printed = openCalls.get(params.itemId)?.concat(params.delta)
        return void (printed && openCalls.set(params.itemId, printed.slice(-PARTIAL_OUTPUT_CHARS)))
      }
      case 'turn/plan/updated': {
        const stateOf = (status: string): string => status.replace('inProgress', 'in_progress')
        const todos = params.plan.map((it) => ({ title: it.step, state: stateOf(it.status) }))
        return emit(todoList(todos, raw))
      }
      case 'hook/completed': {
        const { eventName, status, entries } = params.run
        const lines = [`The ${eventName} hook ended as ${status}.`, ...entries.map((it) => it.text)]
        return status === 'completed' ? undefined : emit(notice(lines.join('\n')))
      }
      case 'mcpServer/startupStatus/updated':
        return params.error ? emit(notice(`MCP server ${params.name}: ${params.error}`)) : undefined
      case 'error': {
        const content = `Codex is retrying: ${errorOf(params.error).message}`
        return params.willRetry ? emit({ type: 'progress', content, raw }) : undefined
      }
      default:
    }
  }

  const close = (): void => {
    thinking.finish()
    text.finish()
    for (const [id, printed] of openCalls)
      emit(
        toolResult(id, `${printed}\n[It was still running when the turn ended.]`.trim(), true, ''),
      )
    openCalls.clear()
  }

  return { read, output: () => output, close }
}
