import { stripVTControlCharacters } from 'node:util'

const KEPT_CHARS = 16_000

/** The end of what a program has printed. */
export interface Log {
  readonly add: (text: string) => void
  /** Without colour codes. */
  readonly read: () => string
}

export const createLog = (): Log => {
  let kept = ''
  return {
    add: (text) => {
      kept += text
      // Cutting copies the text, so it is not done for every line.
      if (kept.length > 2 * KEPT_CHARS) kept = kept.slice(-KEPT_CHARS)
    },
    read: () => stripVTControlCharacters(kept).slice(-KEPT_CHARS),
  }
}
