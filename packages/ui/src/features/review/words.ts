// Which words of a line have changed, for a line that replaces another.
import { diffWordsWithSpace } from 'diff'
import type { Token } from './highlight.js'
import { pairLines, type Hunk, type Line } from './patch.js'

/** Comparing longer lines would hold up the page. */
const LINE_CHARS = 500
/** Two lines that share less than this are different lines, and marks would only be noise. */
const LEAST_SHARED = 0.4

export type Range = readonly [start: number, end: number]

const rangesOf = (
  parts: readonly { value: string; added: boolean; removed: boolean }[],
): Range[] => {
  let end = 0
  return parts.flatMap(({ value, added, removed }): Range[] => {
    end += value.length
    return added || removed ? [[end - value.length, end]] : []
  })
}

const comparePair = (old: Line, next: Line): (readonly [Line, readonly Range[]])[] => {
  if (Math.max(old.text.length, next.text.length) > LINE_CHARS) return []
  const parts = diffWordsWithSpace(old.text, next.text)
  const shared = parts
    .filter((it) => !it.added && !it.removed)
    .map(({ value }) => value)
    .join('')
  if (shared.length < LEAST_SHARED * Math.min(old.text.length, next.text.length)) return []
  return [
    [old, rangesOf(parts.filter(({ added }) => !added))],
    [next, rangesOf(parts.filter(({ removed }) => !removed))],
  ]
}

export const changedWords = (hunks: readonly Hunk[]): ReadonlyMap<Line, readonly Range[]> =>
  new Map(
    hunks
      .flatMap(({ lines }) => pairLines(lines))
      .flatMap(([old, next]) => (old && next && old !== next ? comparePair(old, next) : [])),
  )

/** Cuts the tokens where a range begins or ends, and gives the pieces inside one the class `word`. */
export const markWords = (tokens: readonly Token[], ranges: readonly Range[]): readonly Token[] => {
  let end = 0
  return tokens.flatMap(({ className, text }) => {
    const start = end
    end += text.length
    const cuts = [start, ...ranges.flat().filter((at) => start < at && at < end)]
    return cuts.map((from, at) => ({
      className: ranges.some(([a, b]) => a <= from && from < b) ? `${className} word` : className,
      text: text.slice(from - start, (cuts[at + 1] ?? end) - start),
    }))
  })
}
