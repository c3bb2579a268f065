// Retells a conversation to a program that cannot continue it: as a recap in its prompt, or, for an
// event-stream program, as a dialogue in JSON.
import { byteLength, limits, plural } from '@baton/shared/internal'
import { oldestFirst, push } from '../stream/stack.js'
import type { HandoffOpened } from './facts.js'
import { cutToFit } from './prompts.js'
import type { Dialogue, Handoff, TranscriptMessage } from './state.js'
import type { Range, Recap } from './values.js'

/** Room for the recap's own sentences and tags. */
const MARKUP_BYTES = 1024

// Stored recaps are read back through `quote` and `recapText`, so their wording must never change.
const quote = ({ to, text }: TranscriptMessage, maxBytes: number | null): string => {
  const body = maxBytes === null ? text : cutToFit(text, maxBytes)
  return to === 'agent' ? `<to-you>\n${body}\n</to-you>` : `<from-you>\n${body}\n</from-you>`
}

export const recapText = (recap: Recap | null, transcript: Handoff['transcript']): string => {
  if (recap === null) return ''
  const messages = oldestFirst(transcript)
  return recap
    .flatMap((part) =>
      typeof part === 'string'
        ? part
        : messages.slice(part.from, part.to).map((message) => quote(message, part.maxBytes)),
    )
    .map((paragraph) => `${paragraph}\n\n`)
    .join('')
}

/** A recap of at most `maxBytes`. If the conversation is longer, the job and the latest messages stay. */
export const recapOf = (transcript: Handoff['transcript'], maxBytes: number): Recap | null => {
  const [job, ...later] = oldestFirst(transcript)
  const room = maxBytes - MARKUP_BYTES
  if (!job || room <= 0) return null

  const jobBytes = later.length > 0 ? Math.floor(room * 0.75) : room
  let left = room - byteLength(quote(job, jobBytes))
  // Going back from the newest, messages are kept until one fills the room. Only that one is cut.
  let oldestKept = { from: later.length + 1, maxBytes: left }
  for (const message of later.toReversed()) {
    if (left < MARKUP_BYTES) break
    oldestKept = { from: oldestKept.from - 1, maxBytes: left }
    left -= byteLength(quote(message, left)) + 2
  }

  const { from } = oldestKept
  const end = later.length + 1
  return [
    'This is the conversation so far.',
    { from: 0, to: 1, maxBytes: jobBytes },
    ...(from > 1 ? [`[${plural(from - 1, 'message')} left out.]`] : []),
    ...(from < end
      ? [
          { ...oldestKept, to: from + 1 },
          { from: from + 1, to: end, maxBytes: null },
        ]
      : []),
    'That was the conversation so far. What follows is new.',
  ]
}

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
  const isRepeat =
    earlier !== null && fact.role === 'lead' && fact.delivered === 0 && !fact.inTerminal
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
