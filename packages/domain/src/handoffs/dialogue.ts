// An event-stream program keeps no conversation. Each run is told the dialogue so far, as JSON.
import { byteLength, limits } from '@baton/shared/internal'
import { oldestFirst, push } from '../stream/stack.js'
import type { HandoffOpened } from './facts.js'
import type { Dialogue, Handoff } from './state.js'
import type { Range } from './values.js'

export const withoutLastReplies = (dialogue: Dialogue): Dialogue =>
  dialogue.turns?.top.role === 'entry_agent'
    ? withoutLastReplies({ ...dialogue, turns: dialogue.turns.rest })
    : dialogue

/** The dialogue as it was before the user's last message, so that the message can run again. */
export const beforeLastMessage = (dialogue: Dialogue): Dialogue => ({
  ...dialogue,
  turnNumber: dialogue.turnNumber - 1,
  turns: withoutLastReplies(dialogue).turns?.rest ?? null,
})

/** The dialogue of a new handoff. A lead that brings no new message repeats the last one. */
export const dialogueOf = (fact: HandoffOpened, earlier: Handoff | null): Dialogue => {
  const isRepeat = earlier !== null && fact.role === 'lead' && fact.delivered === 0
  const before = isRepeat
    ? beforeLastMessage(earlier.dialogue)
    : (earlier?.dialogue ?? { turnNumber: 0, entryNode: null, turns: null })
  return {
    ...before,
    turnNumber: before.turnNumber + 1,
    turns: push(before.turns, { role: 'human', content: fact.news }),
  }
}

/** Stored ranges are read back through this, so its form must never change. */
export const contextText = ({ entryNode, turns }: Dialogue, { from, to }: Range): string =>
  JSON.stringify({ entry_agent: entryNode?.name ?? '', turns: oldestFirst(turns).slice(from, to) })

/** The latest messages that fit in one command-line argument. Null when there are none yet. */
export const contextOf = (dialogue: Dialogue): Range | null => {
  const turns = oldestFirst(dialogue.turns)
  let room = limits.argumentBytes - byteLength(contextText(dialogue, { from: 0, to: 0 }))
  const lastDropped = turns.findLastIndex(
    (turn) => (room -= byteLength(JSON.stringify(turn)) + 1) < 0,
  )
  return turns.length === 0 ? null : { from: lastDropped + 1, to: turns.length }
}
