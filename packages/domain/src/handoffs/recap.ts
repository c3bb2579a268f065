// Retells a conversation to a program that cannot continue it.
import { byteLength, plural } from '@baton/shared/internal'
import { oldestFirst } from '../stream/stack.js'
import { cutToFit } from './prompts.js'
import type { Handoff, TranscriptMessage } from './state.js'
import type { Recap } from './values.js'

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
