import { common, createLowlight } from 'lowlight'
import type { Hunk, Line } from './patch.js'

export interface Token {
  readonly className: string
  readonly text: string
}

/** A longer hunk is not coloured, because that would hold up the page. */
const HUNK_CHARS = 50_000

const lowlight = createLowlight(common)

type SyntaxNode = ReturnType<typeof lowlight.highlight>['children'][number]

/** Each piece of text takes the class of the innermost element around it. */
const tokensOf = (node: SyntaxNode, className = ''): readonly Token[] => {
  if (node.type === 'text') return node.value.split(/(\n)/).map((text) => ({ className, text }))
  if (node.type !== 'element') return []
  const [own = ''] = String(node.properties.className).split(',')
  return node.children.flatMap((child) => tokensOf(child, own.startsWith('hljs-') ? own : ''))
}

/** The old and the new version of a hunk are each read whole, so that a comment can span lines. */
export const highlight = (path: string, hunks: readonly Hunk[]): ReadonlyMap<Line, Token[]> => {
  const tokens = new Map<Line, Token[]>()
  const language = /[a-z0-9+]*$/i.exec(path)?.[0] ?? ''
  if (!lowlight.registered(language)) return tokens
  for (const hunk of hunks)
    for (const otherVersion of ['added', 'deleted']) {
      const lines = hunk.lines.filter(({ kind }) => kind !== otherVersion)
      const code = lines.map(({ text }) => text).join('\n')
      if (code.length > HUNK_CHARS) continue
      const rows: Token[][] = [[]]
      for (const token of lowlight.highlight(language, code).children.flatMap((it) => tokensOf(it)))
        if (token.text === '\n') rows.push([])
        else if (token.text) rows.at(-1)?.push(token)
      lines.forEach((line, at) => tokens.set(line, rows[at] ?? []))
    }
  return tokens
}
