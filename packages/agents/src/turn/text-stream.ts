import { randomUUID } from 'node:crypto'
import type { Activity } from './turn.js'

const FLUSH_INTERVAL_MS = 250

export interface TextStream {
  readonly add: (delta: string) => void
  /** The text of the current message so far. */
  readonly peek: () => string
  /**
   * Ends the message and gives its text. Some programs repeat the `whole` message at its end, and
   * then only the part that was not streamed is emitted.
   */
  readonly finish: (whole?: string, raw?: string) => string
}

/**
 * Joins token deltas into a few events a second. The events of one message share
 * `metadata.message`, and their contents in order are its text.
 */
export const textStream = (
  emit: (activity: Activity) => void,
  type: 'text' | 'thinking' = 'text',
): TextStream => {
  let message = randomUUID()
  let sent = ''
  let unsent = ''
  let timer: NodeJS.Timeout | undefined

  const flush = (raw?: string): void => {
    clearTimeout(timer)
    timer = undefined
    if (unsent !== '') emit({ type, content: unsent, metadata: { message }, raw })
    sent += unsent
    unsent = ''
  }

  return {
    add: (delta) => {
      unsent += delta
      timer ??= setTimeout(() => flush(), FLUSH_INTERVAL_MS)
    },
    peek: () => sent + unsent,
    finish: (whole, raw) => {
      if (whole !== undefined) {
        // A retried request starts the message over.
        if (!whole.startsWith(sent)) [message, sent] = [randomUUID(), '']
        unsent = whole.slice(sent.length)
      }
      flush(raw)
      const text = sent
      message = randomUUID()
      sent = ''
      return text
    },
  }
}
