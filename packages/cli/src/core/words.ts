import { text as readAll } from 'node:stream/consumers'

interface Words {
  readonly text: string
  /** False for what was piped in, in which no `/command` may run and no `@file` may be read. */
  readonly isTyped: boolean
}

/** The text that a command's arguments give. A lone `-` stands for standard input. */
export const readWords = async (words: readonly string[]): Promise<Words> => {
  const text = words.join(' ')
  return text === '-'
    ? { text: await readAll(process.stdin), isTyped: false }
    : { text, isTyped: true }
}

/** A word as a shell must be given it. */
export const quoted = (word: string): string =>
  /^[\w./=:@-]+$/.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`
