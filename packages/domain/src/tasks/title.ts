// A task's short name: the one that the user gave, or else the start of its description.
import { clip, firstLine } from '@baton/shared/internal'
import * as E from 'fp-ts/lib/Either.js'
import { refuse, type Decision } from '../stream/refusal.js'
import type { TaskFact } from './facts.js'
import type { TaskInfo } from './state.js'

const DEFAULT_CHARS = 72
const MAX_CHARS = 200

/** A line with no space in its later half, such as one that ends in an address, is cut anywhere. */
const cutAtWord = (line: string): string => {
  if (line.length <= DEFAULT_CHARS) return line
  const space = line.lastIndexOf(' ', DEFAULT_CHARS - 1)
  return space < DEFAULT_CHARS / 2
    ? clip(line, DEFAULT_CHARS)
    : `${line.slice(0, space).replace(/[\s,;:]+$/, '')}…`
}

export const titleOf = ({ title, description }: TaskInfo): string =>
  title ?? cutAtWord(firstLine(description))

export const renamed = (task: TaskInfo, title: string | null): readonly TaskFact[] =>
  title === task.title ? [] : [{ type: 'TaskRenamed', title }]

export const titleRules = {
  /** Null goes back to the start of the description, and a title that is left out stays. */
  Rename: (task: TaskInfo, asked: { title?: string | null }): Decision<TaskFact> => {
    if (asked.title === undefined) return E.right([])
    const title = asked.title?.trim() || null
    if (title && /[\p{Cc}\u2028\u2029]/u.test(title))
      return refuse('malformed', 'A title must be one line, with no control character.')
    return title && [...title].length > MAX_CHARS
      ? refuse('malformed', `A title may have at most ${MAX_CHARS} characters.`)
      : E.right(renamed(task, title))
  },
}
