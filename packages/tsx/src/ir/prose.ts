// HTML elements as Markdown. Text is the author's own Markdown, and is not escaped.
import { fenced, longerRun } from '@baton/shared/internal'
import { errorAt, isBlank, type Tag, type Tree } from './tree.js'
import type { Prose } from './types.js'

const INLINE = ['b', 'strong', 'i', 'em', 'code', 'a', 'br']

const isInline = (tree: Tree): boolean => typeof tree === 'string' || INLINE.includes(tree.tag)

const plainText = (trees: readonly Tree[]): string =>
  trees
    .map((it) => (typeof it === 'string' ? it : it.tag === 'br' ? '\n' : plainText(it.children)))
    .join('')

export const blockquote = (text: string): string =>
  text
    .split(/\r?\n/)
    .map((line) => `> ${line}`.trimEnd())
    .join('\n')

export const oneLine = (text: string): string =>
  text.replace(/\s*[\n\r\u2028\u2029]\s*/g, ' ').trim()

export const heading = (level: number, text: string): string =>
  `${'#'.repeat(Math.min(level, 6))} ${oneLine(text)}`

/** Markdown ignores `** bold **`, so white space at either end goes outside the marks. */
const emphasize = (mark: string, text: string): string =>
  text.replace(/\S(?:[^]*\S)?/, (core) => mark + core + mark)

const inlineMarkdown = (tree: Tree): string => {
  if (typeof tree === 'string') return tree
  switch (tree.tag) {
    case 'b':
    case 'strong':
      return emphasize('**', inline(tree.children))
    case 'i':
    case 'em':
      return emphasize('*', inline(tree.children))
    case 'br':
      return '  \n'
    case 'code': {
      const text = plainText(tree.children)
      const [ticks, pad] = [longerRun(text, 1), /^`|`$/.test(text) ? ' ' : '']
      return text && ticks + pad + text + pad + ticks
    }
    case 'a': {
      const { href } = tree.props
      if (typeof href !== 'string') throw errorAt(tree, 'a requires an href prop')
      return `[${inline(tree.children) || href}](${/[\s()]/.test(href) ? `<${href}>` : href})`
    }
    default:
      throw errorAt(tree, `${tree.tag} cannot stand inside a line of text`)
  }
}

const inline = (trees: readonly Tree[]): string => trees.map(inlineMarkdown).join('')

/** Groups each run of text and inline elements into one paragraph. */
export const groupParagraphs = (trees: readonly Tree[]): readonly Tag[] => {
  const groups: (Tag | Tree[])[] = []
  for (const tree of trees) {
    const last = groups.at(-1)
    if (typeof tree !== 'string' && !isInline(tree)) groups.push(tree)
    else if (Array.isArray(last)) last.push(tree)
    else groups.push([tree])
  }
  return groups
    .filter((group) => !Array.isArray(group) || !group.every(isBlank))
    .map((group) => (Array.isArray(group) ? { tag: 'p', props: {}, children: group } : group))
}

const listOf = (list: Tag): string => {
  const start = typeof list.props.start === 'number' ? list.props.start : 1
  const items = list.children.filter((child) => !isBlank(child))
  return items
    .map((item, at) => {
      if (typeof item === 'string' || item.tag !== 'li')
        throw errorAt(list, `${list.tag} can only contain li children`)
      const marker = list.tag === 'ol' ? `${start + at}. ` : '- '
      const parts = groupParagraphs(item.children).map(
        (it, n) => (n === 0 ? '' : /^[uo]l$/.test(it.tag) ? '\n' : '\n\n') + textOf(proseOf(it)),
      )
      return marker + parts.join('').replace(/\n(?=.)/g, `\n${' '.repeat(marker.length)}`)
    })
    .join('\n')
}

const codeBlock = (pre: Tag): string => {
  const classes = [pre, ...pre.children].map((it) =>
    typeof it === 'string' ? '' : String(it.props.className ?? ''),
  )
  const language = /language-([\w+#-]+)/.exec(classes.join(' '))?.[1] ?? ''
  return fenced(language, plainText(pre.children).replace(/^\n|\n$/g, ''))
}

export const proseOf = (element: Tag): Prose => {
  const { tag, children } = element
  const text = (markdown: string): Prose => ({ type: 'text', markdown })
  if (/^h[1-6]$/.test(tag))
    return { type: 'heading', level: Number(tag[1]), text: inline(children) }
  if (tag === 'p') return text(inline(children).trim())
  if (tag === 'ul' || tag === 'ol') return text(listOf(element))
  if (tag === 'pre') return text(codeBlock(element))
  if (tag === 'blockquote') return text(blockquote(markdownOf(children)))
  if (tag === 'hr') return text('---')
  if (/^[A-Z]|^li$/.test(tag)) throw errorAt(element, `${tag} cannot stand here`)
  throw errorAt(
    element,
    `<${tag}> has no Markdown. Use a heading, p, a list, pre, blockquote or hr`,
  )
}

const textOf = (prose: Prose): string =>
  prose.type === 'heading' ? heading(prose.level, prose.text) : prose.markdown

/** Text with no block element in it stays exactly as it is. */
export const markdownOf = (trees: readonly Tree[]): string =>
  trees.every(isInline)
    ? inline(trees)
    : groupParagraphs(trees).map(proseOf).map(textOf).join('\n\n')
