// Elements with the user's own components, fragments and conditionals resolved.
import { decode } from '@baton/shared/internal'
import * as E from 'fp-ts/lib/Either.js'
import * as t from 'io-ts'
import type { Element, Source } from '../element.js'
import { propsByComponent } from '../components.js'

export interface Tag {
  readonly tag: string
  readonly props: Element['props']
  readonly children: readonly Tree[]
  readonly source?: Source
}

export type Tree = Tag | string

/** The compiler names files from the root, without the slash. */
export const placeOf = (source: Source | undefined): string =>
  source
    ? `/${source.fileName.replace(/^\//, '')}:${source.lineNumber}:${source.columnNumber}: `
    : ''

export const fault = (at: { readonly source?: Source }, message: string): Error =>
  new Error(placeOf(at.source) + message)

const isElement = (value: unknown): value is Element =>
  t.type({ props: t.UnknownRecord }).is(value) && 'type' in value

/** `source` is the nearest place known, for what has none of its own. */
export const resolve = (value: unknown, source?: Source): readonly Tree[] => {
  if (value === null || value === undefined || typeof value === 'boolean') return []
  if (typeof value === 'string' || typeof value === 'number') return [String(value)]
  if (Array.isArray(value)) return value.flatMap((child) => resolve(child, source))
  if (!isElement(value))
    throw fault(
      { source },
      value instanceof Promise
        ? 'A component cannot be async'
        : `A child must be text or an element, not ${typeof value === 'function' ? 'a function' : 'an object'}`,
    )
  const { type, props } = value
  const own = value.source ?? source
  if (typeof type === 'function') return resolve(type(props), own)
  if (typeof type !== 'string')
    throw fault({ source: own }, 'This is no component. Check its name and its import')
  const known = propsByComponent.get(type)
  const stray = known && Object.keys(props).find((name) => name !== 'key' && !known.includes(name))
  if (stray)
    throw fault({ source: own }, `${type} takes no "${stray}". It takes: ${known.join(', ')}`)
  return [{ tag: type, props, source: own, children: resolve(props.children, own) }]
}

export const isBlank = (tree: Tree): boolean => typeof tree === 'string' && tree.trim() === ''

/** Checks a component's props, and gives them as they are, so that references keep their identity. */
export const propsOf = <A>(element: Tag, codec: t.Decoder<unknown, A>): A => {
  const result = decode(codec, element.props)
  if (E.isLeft(result)) throw fault(element, `${element.tag}: ${result.left}`)
  return result.right
}

/** The children, which must all be one component. */
export const only = (parent: Tag, tag: string): readonly Tag[] =>
  parent.children
    .filter((child) => !isBlank(child))
    .map((child) => {
      if (typeof child !== 'string' && child.tag === tag) return child
      throw typeof child === 'string'
        ? fault(parent, `${parent.tag} can only contain ${tag} children, not text`)
        : fault(child, `${parent.tag} can only contain ${tag} children, not ${child.tag}`)
    })
