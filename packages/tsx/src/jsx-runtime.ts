// What compiled JSX calls, and the types by which an editor checks it.
import type { Children, Element as OwnElement, Source, WithChildren } from './elements/element.js'

export const jsxDEV = (
  type: unknown,
  props: OwnElement['props'],
  _key?: unknown,
  _isStatic?: boolean,
  source?: Source,
): OwnElement => ({ type, props, source })

export const jsx = (type: unknown, props: OwnElement['props']): OwnElement => ({ type, props })
export const jsxs = jsx

export const Fragment = ({ children }: WithChildren): Children => children

type PlainTag =
  'p' | 'ul' | 'li' | 'b' | 'strong' | 'i' | 'em' | 'blockquote' | `h${1 | 2 | 3 | 4 | 5 | 6}`

export declare namespace JSX {
  type Element = OwnElement
  type ElementType = keyof IntrinsicElements | ((props: never) => Children)
  interface ElementChildrenAttribute {
    children: unknown
  }
  interface IntrinsicAttributes {
    readonly key?: string | number
  }
  type IntrinsicElements = Record<PlainTag, WithChildren & IntrinsicAttributes> & {
    readonly a: WithChildren & { readonly href: string }
    readonly ol: WithChildren & { readonly start?: number }
    readonly code: WithChildren & { readonly className?: string }
    readonly pre: WithChildren & { readonly className?: string }
    readonly hr: { readonly children?: never }
    readonly br: { readonly children?: never }
  }
}
