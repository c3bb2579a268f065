// Keeps the beginning and the end of a program's activity, and says how much was left out between them.
import type { TurnHost } from '@baton/agents'
import { limits, plural } from '@baton/shared/internal'

type Activity = Parameters<TurnHost['emit']>[0]
type Amount = Record<'bytes' | 'events', number>

export interface LimitedOutput {
  readonly emit: (event: Activity) => void
  /** Passes on the end, which is held back once the beginning is full. */
  readonly end: () => void
}

const nothing = (): Amount => ({ bytes: 0, events: 0 })

const count = (total: Amount, { content, raw = '' }: Activity, sign = 1): void => {
  total.bytes += sign * (Buffer.byteLength(content) + Buffer.byteLength(raw))
  total.events += sign
}

const exceeds = (total: Amount, limit: Amount): boolean =>
  total.bytes > limit.bytes || total.events > limit.events

const HELD_BACK =
  'This output has reached its limit. Its end will be shown when the program has ended.'

export const limitOutput = (
  store: (event: Activity) => void,
  { first, last }: Record<'first' | 'last', Amount> = limits.activity,
): LimitedOutput => {
  const [seen, held, cut] = [nothing(), nothing(), nothing()]
  /** The events that are held back, by their number. */
  const latest = new Map<number, Activity>()
  const note = (content: string): void => store({ type: 'progress', content })

  return {
    emit: (event) => {
      count(seen, event)
      if (!exceeds(seen, first)) return store(event)
      if (latest.size === 0) note(HELD_BACK)
      latest.set(seen.events, event)
      count(held, event)
      // The very last event is kept, whatever its size.
      while (latest.size > 1 && exceeds(held, last)) {
        const number = seen.events - latest.size + 1
        const oldest = latest.get(number) ?? event
        latest.delete(number)
        count(held, oldest, -1)
        count(cut, oldest)
      }
    },
    end: () => {
      if (cut.events > 0)
        note(
          `Baton left out ${plural(cut.events, 'line')} here, of ${plural(cut.bytes, 'byte')} in all.`,
        )
      latest.forEach((event) => store(event))
      latest.clear()
    },
  }
}
