import { onAbort } from '@baton/process'

/** Only so many turns may run at once. Each takes a slot, and waits in line when none is free. */
export interface Slot {
  /** Waits for a free slot. False when the signal aborted first. */
  readonly take: (order?: 'first' | 'last') => Promise<boolean>
  /** Frees the slot, if it is held. */
  readonly free: () => void
}

export const createSlots = (size: number): ((signal: AbortSignal) => Slot) => {
  const queue: (() => void)[] = []
  let vacant = size

  return (signal) => {
    let held = false
    const wait = (order: 'first' | 'last'): Promise<boolean> =>
      new Promise((resolve) => {
        const enter = (): void => (stopListening(), resolve((held = true)))
        queue.splice(order === 'first' ? 0 : queue.length, 0, enter)
        const stopListening = onAbort(signal, () => {
          queue.splice(queue.indexOf(enter), 1)
          resolve(false)
        })
      })
    return {
      take: async (order = 'last') => {
        if (held || signal.aborted) return held
        if (vacant === 0) return wait(order)
        vacant -= 1
        return (held = true)
      },
      free: () => {
        if (!held) return
        held = false
        const next = queue.shift()
        if (next) next()
        else vacant += 1
      },
    }
  }
}
