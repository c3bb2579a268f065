// Finds what a person asked for in the text that they typed: a command, files and pictures.
import { readFileSync, statSync } from 'node:fs'
import { resolve } from 'node:path'
import { imageTypeOf } from '@baton/shared/internal'
import type { Turn, UserMessage } from './turn.js'
import { isInsideWorktree } from './worktree-paths.js'

const MENTION_BYTES = 256 * 1024
/** Model servers refuse a larger picture, and then every later turn of that conversation too. */
const IMAGE_BYTES = 3.5 * 1024 * 1024

export interface TypedCommand {
  readonly name: string
  readonly argument: string
  /** The command as it was typed. */
  readonly text: string
  /** The rest of the input, which Baton wrote. It is often empty. */
  readonly context: string
}

/** The `/command` that a person typed, if any. The program may not know it. */
export const typedCommand = ({ input, typed }: UserMessage): TypedCommand | null => {
  const [text, name, argument = ''] = /^\s*\/([^\s/]+)(?:\s+([^]*))?$/.exec(typed[0] ?? '') ?? []
  if (!text || !name) return null
  const at = input.lastIndexOf(text)
  const context = `${input.slice(0, at)}${input.slice(at + text.length)}`.trim()
  return { name, argument: argument.trim(), text: text.trim(), context }
}

type Place = Pick<Turn, 'cwd' | 'worktree'>

/** Null also for a file that is missing or cannot be read. Its name is then a plain word. */
const readIfSmall = ({ cwd, worktree }: Place, name: string, maxBytes: number): Buffer | null => {
  const path = resolve(cwd, name)
  try {
    const file = isInsideWorktree(worktree, path) && statSync(path)
    return file && file.isFile() && file.size <= maxBytes ? readFileSync(path) : null
  } catch {
    return null
  }
}

/** `@src/a.ts`, or `@"a name with spaces"`. Punctuation that ends the sentence is left out. */
const MENTION = /(?<=^|\s)@(?:"([^"\n]+)"|(\S*[^\s.,;:!?)]))/g

export interface MentionedFile {
  /** As it was typed. */
  readonly name: string
  readonly path: string
  readonly text: string
}

/** The text files of the worktree that a person named with `@`. The agent can read larger ones itself. */
export const mentionedFiles = (place: Place, { typed }: UserMessage): readonly MentionedFile[] => {
  const matches = typed.flatMap((text) => [...text.matchAll(MENTION)])
  return [...new Set(matches.map(([, quoted, bare]) => quoted ?? bare ?? ''))].flatMap((name) => {
    const bytes = readIfSmall(place, name, MENTION_BYTES)
    return bytes && !bytes.includes(0)
      ? { name, path: resolve(place.cwd, name), text: bytes.toString() }
      : []
  })
}

/** A mentioned file, for a program that takes only text. */
export const mentionText = ({ name, text }: MentionedFile): string =>
  `The user mentioned the file ${name}. It holds:\n\n${text}`

export interface Image {
  readonly path: string
  readonly mimeType: string
  readonly base64: string
}

/** The message's pictures. One that is too large is left out, and the input still names its file. */
export const imagesOf = (place: Place, { images }: UserMessage): readonly Image[] =>
  images.flatMap((name) => {
    const [bytes, mimeType] = [readIfSmall(place, name, IMAGE_BYTES), imageTypeOf(name)]
    return bytes && mimeType
      ? { path: resolve(place.cwd, name), mimeType, base64: bytes.toString('base64') }
      : []
  })
