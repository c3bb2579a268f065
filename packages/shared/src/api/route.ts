import * as t from 'io-ts'
import { fields, fromGuard, list, nullable, optionals, refine } from '../codec/combinators.js'
import { fromQuery, PositiveCount } from '../codec/scalars.js'
import { limits } from './limits.js'

export type Method = 'GET' | 'POST' | 'PUT' | 'PATCH' | 'DELETE'

/** One operation of the HTTP API. The server and the client both take their types from it. */
export interface Route<
  Path extends string = string,
  Query extends t.Mixed = t.Mixed,
  Body extends t.Mixed = t.Mixed,
  Reply extends t.Mixed = t.Mixed,
> {
  readonly summary: string
  readonly method: Method
  /** Below `/api`. */
  readonly path: Path
  readonly query: Query
  readonly body: Body
  readonly reply: Reply
  readonly status: number
}

export const Nothing = optionals({})

const isBytes = (value: unknown): value is Uint8Array<ArrayBuffer> => value instanceof Uint8Array

/** A body or a reply that travels as it is, not as JSON. */
export const Bytes = fromGuard('bytes', isBytes)

type AnySpec = Pick<Route, 'reply'> & Partial<Route>

export function route<
  const Path extends string,
  Reply extends t.Mixed,
  Query extends t.Mixed = typeof Nothing,
  Body extends t.Mixed = typeof Nothing,
>(
  method: Method,
  path: Path,
  summary: string,
  spec: { reply: Reply; query?: Query; body?: Body; status?: number },
): Route<Path, Query, Body, Reply>
export function route(method: Method, path: string, summary: string, spec: AnySpec): Route {
  return { method, path, summary, query: Nothing, body: Nothing, status: 200, ...spec }
}

type ParamNames<Path extends string> = Path extends `${string}:${infer Rest}`
  ? Rest extends `${infer Name}/${infer Tail}`
    ? Name | ParamNames<Tail>
    : Rest
  : never

export type ParamsOf<R extends Route> = Readonly<Record<ParamNames<R['path']>, string>>
export type QueryOf<R extends Route> = t.TypeOf<R['query']>
export type BodyOf<R extends Route> = t.TypeOf<R['body']>
export type ReplyOf<R extends Route> = t.TypeOf<R['reply']>

export interface Page<A> {
  readonly items: readonly A[]
  /** Pass it back as `cursor` for the next page. Null on the last. */
  readonly next: string | null
}

export const pageFields = <C extends t.Mixed>(
  item: C,
): { items: t.ReadonlyArrayC<C>; next: t.Type<string | null> } => ({
  items: list(item),
  next: nullable(t.string),
})

const maximum = limits.pageItems
const fitsPage = (size: number): boolean => size <= maximum
const PageSize = refine(PositiveCount, `a whole number from 1 to ${maximum}`, fitsPage, { maximum })

const Cursor = refine(t.string, 'the "next" of an earlier page', (text) => /^\d{1,15}$/.test(text))

export const paging = { cursor: Cursor, limit: fromQuery(PageSize) }

/** An RFC 9457 problem document. The client uses status 0 for a request that got no answer. */
export const Problem = fields(
  { title: t.string, status: t.number, detail: t.string },
  // Why a merge was refused, the files in its way, and the branch that was found in place of another.
  { reason: t.string, files: list(t.string), branch: t.string },
)
export type Problem = t.TypeOf<typeof Problem>
