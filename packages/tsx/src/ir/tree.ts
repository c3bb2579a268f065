// Expands the user's own components, fragments and conditionals into a tree of tags and text.
import { decode, struct } from '@baton/shared/internal'
import * as E from 'fp-ts/lib/Either.js'
import * as t from 'io-ts'
import type { Element, Source } from '../elements/element.js'
import { propNames } from './props.js'

export interface Tag {
  readonly tag: string
  readonly props: Element['props']
  readonly children: readonly Tree[]
  readonly source?: Source
}

export type Tree = Tag | string

/** As `/file:line:column: `. esbuild gives the file's path from the root, with no leading slash. */
export const locationOf = (source: Source | undefined): string =>
  source
    ? `/${source.fileName.replace(/^\//, '')}:${source.lineNumber}:${source.columnNumber}: `
    : ''

export const errorAt = (at: { readonly source?: Source }, message: string): Error =>
  new Error(locationOf(at.source) + message)

const isElement = (value: unknown): value is Element =>
  t.type({ props: t.UnknownRecord }).is(value) && 'type' in value

/** `source` is the location of the nearest ancestor, used for a value that has none. */
export const expand = (value: unknown, source?: Source): readonly Tree[] => {
  if (value === null || value === undefined || typeof value === 'boolean') return []
  if (typeof value === 'string' || typeof value === 'number') return [String(value)]
  if (Array.isArray(value)) return value.flatMap((child) => expand(child, source))
  if (!isElement(value)) {
    if (value instanceof Promise) throw errorAt({ source }, 'A component cannot be async')
    const kind = typeof value === 'function' ? 'a function' : 'an object'
    throw errorAt({ source }, `A child must be text or an element, not ${kind}`)
  }
  const { type, props } = value
  const at = { source: value.source ?? source }
  if (typeof type === 'function') return expand(type(props), at.source)
  if (typeof type !== 'string')
    throw errorAt(at, 'This is no component. Check its name and its import')
  const known = propNames.get(type)
  const unknown =
    known && Object.keys(props).find((name) => name !== 'key' && !known.includes(name))
  if (unknown) throw errorAt(at, `${type} takes no "${unknown}". It takes: ${known.join(', ')}`)
  return [{ tag: type, props, ...at, children: expand(props.children, at.source) }]
}

export const isBlank = (tree: Tree): boolean => typeof tree === 'string' && tree.trim() === ''

export const decodeProps = <P extends t.Props>(element: Tag, codecs: P): t.TypeOfProps<P> => {
  const result = decode(struct(codecs), element.props)
  if (E.isLeft(result)) throw errorAt(element, `${element.tag}: ${result.left}`)
  return result.right
}

/** The parent's children, which must all have this tag. */
export const childrenWithTag = (parent: Tag, tag: string): readonly Tag[] =>
  parent.children.flatMap((child) => {
    if (isBlank(child)) return []
    const rule = `${parent.tag} can only contain ${tag} children`
    if (typeof child === 'string') throw errorAt(parent, `${rule}, not text`)
    if (child.tag !== tag) throw errorAt(child, `${rule}, not ${child.tag}`)
    return child
  })
