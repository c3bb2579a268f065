import type { Readable } from 'node:stream'
import { setImmediate, setTimeout as sleep } from 'node:timers/promises'
import { lineSplitter } from './line-splitter.js'

const STRAY_MAX_BYTES = 1024 * 1024
const STRAY_QUIET_MS = 100

export type OnLine = (line: string) => unknown

export interface OutputHooks {
  /** Called whenever the program writes anything, even a part of a line. */
  readonly onData?: () => void
  /** Awaited after each chunk, so that a slow consumer slows the program down. */
  readonly waitForCapacity?: () => Promise<void>
}

/**
 * Passes each line of a pipe to `onLine`. A stray process may hold the pipe open after the program
 * has `ended`, so from then on it is read only until it is quiet or has given another mebibyte.
 */
export const readLines = async (
  pipe: Readable,
  ended: Promise<unknown>,
  hooks: OutputHooks,
  onLine: OnLine,
): Promise<void> => {
  const splitter = lineSplitter()
  let bytes = 0
  let busy = false
  void ended.then(async () => {
    const limit = bytes + STRAY_MAX_BYTES
    for (let before = -1; !pipe.destroyed && bytes < limit && (busy || before !== bytes);) {
      before = bytes
      await sleep(STRAY_QUIET_MS, null, { ref: false })
      // Let input that arrived during a long pause of the event loop be read first.
      await setImmediate()
    }
    pipe.destroy()
  })
  try {
    for await (const chunk of pipe) {
      if (!Buffer.isBuffer(chunk)) continue
      busy = true
      bytes += chunk.length
      hooks.onData?.()
      for (const line of splitter.push(chunk)) {
        const result = onLine(line)
        if (result instanceof Promise) await result
      }
      await hooks.waitForCapacity?.()
      busy = false
    }
  } catch (error) {
    // An error while waiting for a chunk only means that the pipe was destroyed above.
    if (busy) throw error
  }
  for (const line of splitter.end()) await onLine(line)
}
