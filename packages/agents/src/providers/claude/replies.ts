// Shows what the model says and does during a turn, and counts its usage.
import type { Usage } from '@baton/shared'
import { match } from '@baton/shared/internal'
import { turnEndDetector } from '../../turn/activity.js'
import { textStream } from '../../turn/text-stream.js'
import type { Activity, Turn } from '../../turn/turn.js'
import { blocksOf, Delta, SYNTHETIC, type Block, type MessageOf } from './messages.js'
import type { Todos } from './todos.js'
import { nested, toolCalls, type Source } from './tool-calls.js'
import { usageCounter } from './usage.js'

interface Replies {
  readonly onDelta: (line: MessageOf<'stream_event'>) => void
  readonly onMessage: (line: MessageOf<'assistant' | 'user'>, raw: string) => void
  readonly onResult: (line: MessageOf<'result'>, raw: string) => void
  readonly showCall: (callId: string) => void
  /** Shows what is still held back. */
  readonly finish: () => { readonly output: string; readonly usage: Usage }
}

export const replyReader = ({ host, worktree, session }: Turn, todos?: Todos): Replies => {
  const text = textStream(host.emit)
  const thinking = textStream(host.emit, 'thinking')
  const tools = toolCalls(worktree, host.emit, todos)
  const usage = usageCounter(session === null)
  const endsTurn = turnEndDetector()
  let output = ''

  const onBlock = (block: Block, source: Source): void => {
    if (block.type === 'tool_result') return
    if (block.type === 'tool_use') return tools.onCall(block, source)
    const content = block.type === 'text' ? block.text : block.thinking
    if (source.parentCallId) {
      // A sub-agent's messages come whole, and are never the turn's output.
      const emit = (activity: Activity): void => host.emit(nested(activity, source))
      textStream(emit, block.type).finish(content, source.raw)
    } else if (block.type === 'thinking') thinking.finish(content, source.raw)
    else output = text.finish(content, source.raw) || output
  }

  const onMessage: Replies['onMessage'] = (line, raw) => {
    const source = { raw, parentCallId: line.parent_tool_use_id }
    const blocks = blocksOf(line.message.content)
    if (line.type === 'user') {
      const results = blocks.filter((block) => block.type === 'tool_result')
      return results.forEach((result) => tools.onResult(result, line.tool_use_result, source))
    }
    // Claude Code sends its own errors and commands' output as messages. The result repeats them.
    if (line.message.model === SYNTHETIC) return
    blocks.forEach((block) => onBlock(block, source))
    if (!line.message.usage) return
    usage.addMessage(line.message.id, line.message.usage)
    if (blocks.some((it) => it.type === 'tool_use' && !endsTurn(it.name)))
      host.reportUsage(usage.total())
  }

  return {
    onDelta: ({ event, parent_tool_use_id: isFromSubagent }) => {
      const delta = isFromSubagent ? null : match(Delta, event)?.delta
      if (delta?.type === 'text_delta') text.add(delta.text)
      if (delta?.type === 'thinking_delta') thinking.add(delta.thinking)
    },
    onMessage,
    onResult: (result, raw) => {
      usage.addResult(result)
      if (result.is_error) return
      if (result.num_turns === 0) output = text.finish(result.result, raw) || output
      output ||= result.result
    },
    showCall: tools.show,
    finish: () => {
      thinking.finish()
      text.finish()
      tools.showAll()
      return { output, usage: usage.total() }
    },
  }
}
