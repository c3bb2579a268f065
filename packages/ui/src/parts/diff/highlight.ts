// Loaded when the first diff shows.
import hljs from 'highlight.js/lib/common'
import type { Hunk, Line } from './patch.js'

export interface Token {
  readonly kind: string
  readonly text: string
}

const HUNK_CHARS = 50_000

const entities: Readonly<Record<string, string>> = {
  amp: '&',
  lt: '<',
  gt: '>',
  quot: '"',
  '#x27': "'",
}

/** The library gives HTML. It is taken apart into text here, so none of it is ever parsed as markup. */
const tokenise = (language: string, code: string): readonly (readonly Token[])[] => {
  const lines: Token[][] = [[]]
  const kinds: string[] = []
  for (const piece of hljs
    .highlight(code, { language, ignoreIllegals: true })
    .value.split(/(<[^>]*>|\n)/)) {
    if (piece === '\n') lines.push([])
    else if (piece === '</span>') kinds.pop()
    else if (piece.startsWith('<')) kinds.push(/hljs-[\w-]+/.exec(piece)?.[0] ?? '')
    else if (piece)
      lines.at(-1)?.push({
        kind: kinds.at(-1) ?? '',
        text: piece.replace(/&([#\w]+);/g, (all, name: string) => entities[name] ?? all),
      })
  }
  return lines
}

/** Each version of a hunk is read as a whole, so that a comment or a string can span lines. */
export const highlight = (
  path: string,
  hunks: readonly Hunk[],
): ReadonlyMap<Line, readonly Token[]> => {
  const language = /[a-z0-9+]*$/i.exec(path)?.[0] ?? ''
  if (language in {} || !hljs.getLanguage(language)) return new Map()
  const versions = hunks.flatMap(({ lines }) =>
    ['added', 'deleted'].map((kind) => lines.filter((line) => line.kind !== kind)),
  )
  return new Map(
    versions.flatMap((lines) => {
      const code = lines.map(({ text }) => text).join('\n')
      const tokens = code.length > HUNK_CHARS ? [] : tokenise(language, code)
      return tokens.flatMap((inLine, at) =>
        lines.slice(at, at + 1).map((line) => [line, inLine] as const),
      )
    }),
  )
}
