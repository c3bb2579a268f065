import type { PhaseEvent } from '@baton/shared'

/** Events that are shown as one: the pieces of a streamed message, or a program's output lines. */
export interface Block extends PhaseEvent {
  readonly isMarkdown: boolean
}

const TERMINAL_CODES = new RegExp(`${String.fromCharCode(27)}\\[[\\d;?]*[A-Za-z]`, 'g')

const messageIdOf = (event: PhaseEvent): unknown => event.metadata?.message

const belongsTo = (block: Block | undefined, event: PhaseEvent): block is Block =>
  block?.type === 'text' &&
  event.type === 'text' &&
  block.handoffIndex === event.handoffIndex &&
  messageIdOf(block) === messageIdOf(event)

export const toBlocks = (events: readonly PhaseEvent[]): readonly Block[] => {
  const blocks: Block[] = []
  for (const recorded of events) {
    if (recorded.metadata?.unknown) continue
    const event = { ...recorded, content: recorded.content.replace(TERMINAL_CODES, '') }
    const last = blocks.at(-1)
    if (belongsTo(last, event))
      blocks[blocks.length - 1] = {
        ...last,
        content: last.content + (last.isMarkdown ? '' : '\n') + event.content,
      }
    else blocks.push({ ...event, isMarkdown: messageIdOf(event) !== undefined })
  }
  return blocks
}
