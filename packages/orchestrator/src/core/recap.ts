import { byteLength, limits, oldestFirst, plural } from '@baton/shared/internal'
import type { Handoff, Utterance } from '@baton/shared/internal'
import { fit, paragraphs } from './prompts.js'

export const promptLimit = (provider: string): number =>
  provider === 'codex' ? limits.codexPromptChars : limits.promptBytes

const MARKUP_BYTES = 1024

const told = ({ to, text }: Utterance): string =>
  to === 'agent' ? `<to-you>\n${text}\n</to-you>` : `<from-you>\n${text}\n</from-you>`

/**
 * Retells a conversation to a program that cannot continue it, in at most `roomBytes`. When it is
 * too long, the job and the latest messages stay.
 */
export const recapOf = (transcript: Handoff['transcript'], roomBytes: number): string => {
  const [first, ...later] = oldestFirst(transcript)
  const room = roomBytes - MARKUP_BYTES
  if (!first || room <= 0) return ''
  const job = told({
    ...first,
    text: fit(first.text, later.length ? Math.floor(room * 0.75) : room),
  })
  const kept: string[] = []
  let left = room - byteLength(job)
  for (const utterance of later.toReversed()) {
    if (left < MARKUP_BYTES) break
    const text = told({ ...utterance, text: fit(utterance.text, left) })
    kept.push(text)
    left -= byteLength(text) + 2
  }
  const dropped = later.length - kept.length
  return `${paragraphs(
    'This is the conversation so far.',
    job,
    dropped > 0 && `[${plural(dropped, 'message')} left out.]`,
    ...kept.toReversed(),
    'That was the conversation so far. What follows is new.',
  )}\n\n`
}
