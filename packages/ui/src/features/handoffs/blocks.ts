// Turns activity into what is shown: whole messages, calls with their results, sub-agents nested.
import type { PhaseEvent } from '@baton/shared'
import type { ActivityDetails } from '@baton/shared/internal'
import { detailsOf, readingKey } from './readings.js'

const TERMINAL_CODES = new RegExp(`${String.fromCharCode(27)}\\[[\\d;?]*[A-Za-z]`, 'g')

export const stripTerminalCodes = (text: string): string => text.replace(TERMINAL_CODES, '')

/** Events that are shown as one, such as the pieces of a streamed message or a program's lines. */
export interface Block extends PhaseEvent {
  readonly details: ActivityDetails
  readonly isMarkdown: boolean
  /** For a tool call: its result, and what the sub-agent that it started has done. */
  readonly result: Block | null
  readonly children: readonly Block[]
}

type Times = readonly string[]

type Growing = Block & { content: string; result: Block | null; children: Growing[] }

const toBlock = (event: PhaseEvent): Growing => {
  const details = detailsOf(event)
  const content = stripTerminalCodes(event.content)
  const isMarkdown = event.metadata?.message !== undefined
  return { ...event, content, details, isMarkdown, result: null, children: [] }
}

const continues = (last: Block, next: Block, breaks: Times): boolean =>
  (next.type === 'text' || next.type === 'thinking') &&
  last.type === next.type &&
  last.handoffIndex === next.handoffIndex &&
  last.metadata?.message === next.metadata?.message &&
  (next.isMarkdown || !breaks.some((at) => last.timestamp < at && at <= next.timestamp))

const append = (list: Growing[], block: Growing, breaks: Times): void => {
  const last = list.at(-1)
  const olderTodos = block.type === 'todo' ? list.findIndex(({ type }) => type === 'todo') : -1
  if (olderTodos >= 0) list.splice(olderTodos, 1)
  if (last && continues(last, block, breaks))
    last.content += (last.isMarkdown ? '' : '\n') + block.content
  else list.push(block)
}

/** A command on a snapshot is one block. It has no result while more is coming. */
const withRunEvent = (run: Growing, event: Block): Growing =>
  Object.assign(
    run,
    event.type === 'tool_result'
      ? { result: event }
      : {
          result: null,
          content: `${run.content}${event.type === 'tool_call' ? '$ ' : ''}${event.content}\n`,
        },
  )

/**
 * Readings, such as the to-do list, are left out: they show in one place, which changes. A program's
 * lines are not joined across the `breaks`.
 */
export const toBlocks = (events: readonly PhaseEvent[], breaks: Times = []): readonly Block[] => {
  const blocks: Growing[] = []
  const calls = new Map<string, Growing>()
  const runs = new Map<string, Growing>()
  for (const event of events) {
    if (event.metadata?.unknown || event.type === 'usage' || readingKey(event)) continue
    const block = toBlock(event)
    const { callId, parentCallId, run } = block.details
    if (run !== undefined) {
      const whole = runs.get(run) ?? { ...block, type: 'run', content: '' }
      if (!runs.has(run)) blocks.push(whole)
      runs.set(run, withRunEvent(whole, block))
      continue
    }
    const keyOf = (id?: string): string => `${event.handoffIndex} ${id}`
    const call = event.type === 'tool_result' ? calls.get(keyOf(callId)) : undefined
    if (call && !call.result) call.result = block
    else append(calls.get(keyOf(parentCallId))?.children ?? blocks, block, breaks)
    if (event.type === 'tool_call' && callId !== undefined) calls.set(keyOf(callId), block)
  }
  return blocks
}
