import * as E from 'fp-ts/lib/Either.js'
import * as t from 'io-ts'
import { decode, decodeJson, jsonOrNull, match, messageOf } from '../codec/decode.js'
import { followEvents, type FollowOptions } from './follow.js'
import { Bytes, Problem } from './route.js'
import type { BodyOf, Page, ParamsOf, QueryOf, ReplyOf, Route } from './route.js'
import { routes, type Routes } from './routes.js'

export interface ClientOptions {
  /** The server's address, such as `http://127.0.0.1:4870`. */
  readonly baseUrl: string
  readonly token: string
}

/** A part of a request, which may be left out when nothing in it is required. */
type Part<Name extends string, A> =
  Record<never, never> extends A ? Partial<Readonly<Record<Name, A>>> : Readonly<Record<Name, A>>

export type RequestOf<R extends Route> = Part<'params', ParamsOf<R>> &
  Part<'query', QueryOf<R>> &
  Part<'body', BodyOf<R>> & {
    readonly idempotencyKey?: string
    /** The ETag that was read. The request gets 412 if what it replaces has changed since. */
    readonly ifMatch?: string
  }

export type Result<A> = E.Either<Problem, A>

/** The routes that answer with a page of a list. */
export type ListName = 'listTasks' | 'history' | 'phases' | 'activity'

export type ItemOf<Name extends ListName> = ReplyOf<Routes[Name]>['items'][number]

export interface Client {
  /** Calls one route. It never rejects: a failure is a Left. */
  readonly call: <Name extends keyof Routes>(
    name: Name,
    request: RequestOf<Routes[Name]>,
  ) => Promise<Result<ReplyOf<Routes[Name]>>>
  /** Yields a list's items, asking for each page when it is needed. A Left ends the list. */
  readonly items: <Name extends ListName>(
    name: Name,
    request: RequestOf<Routes[Name]>,
  ) => AsyncIterable<Result<ItemOf<Name>>>
  /** A whole list, from all its pages. */
  readonly all: <Name extends ListName>(
    name: Name,
    request: RequestOf<Routes[Name]>,
  ) => Promise<Result<readonly ItemOf<Name>[]>>
  /** A task's export as it arrives, for one that is too large to hold in memory. */
  readonly streamExport: (id: string) => Promise<Result<ReadableStream<Uint8Array>>>
  /** Follows the event stream, reconnecting with no gap, until the signal aborts. */
  readonly follow: (options: FollowOptions) => Promise<void>
}

interface AnyRequest {
  readonly params?: Readonly<Record<string, string>>
  readonly query?: object
  readonly body?: unknown
  readonly idempotencyKey?: string
  readonly ifMatch?: string
}

const addressOf = (baseUrl: string, path: string, request: AnyRequest): string => {
  const filled = path.replace(/:(\w+)/g, (_, name: string) =>
    encodeURIComponent(request.params?.[name] ?? ''),
  )
  const pairs = Object.entries(request.query ?? {}).filter(([, value]) => value !== undefined)
  const search = new URLSearchParams(pairs.map(([key, value]) => [key, String(value)])).toString()
  return `${baseUrl.replace(/\/+$/, '')}/api${filled}${search && `?${search}`}`
}

const payloadOf = (route: Route, body: unknown): { type: string; data: BodyInit } | null => {
  if (route.method === 'GET' || route.method === 'DELETE') return null
  return Bytes.is(body)
    ? { type: 'application/octet-stream', data: body }
    : { type: 'application/json', data: JSON.stringify(body ?? {}) }
}

const readReply = async <A>(codec: t.Decoder<unknown, A>, reply: Response): Promise<Result<A>> => {
  const { status } = reply
  const unexpected = (detail: string): Problem => ({ title: 'Unexpected reply', status, detail })
  if (!reply.ok) {
    const problem = match(Problem, jsonOrNull(await reply.text()))
    return E.left(problem ?? unexpected(`The server answered ${status}.`))
  }
  const decoded = Object.is(codec, Bytes)
    ? decode(codec, new Uint8Array(await reply.arrayBuffer()))
    : decodeJson(codec, await reply.text(), 'the reply')
  return E.mapLeft(unexpected)(decoded)
}

export const createClient = ({ baseUrl, token }: ClientOptions): Client => {
  const authorization = { authorization: `Bearer ${token}` }

  const sendAndRead = async <A>(
    route: Route,
    request: AnyRequest,
    read: (reply: Response) => Promise<Result<A>>,
  ): Promise<Result<A>> => {
    const payload = payloadOf(route, request.body)
    const headers = {
      ...authorization,
      ...(payload && { 'content-type': payload.type }),
      ...(request.idempotencyKey && { 'idempotency-key': request.idempotencyKey }),
      ...(request.ifMatch && { 'if-match': request.ifMatch }),
    }
    try {
      const init = { method: route.method, headers, body: payload?.data }
      const reply = await fetch(addressOf(baseUrl, route.path, request), init)
      return await read(reply)
    } catch (error) {
      const detail = `Baton did not answer (${messageOf(error)}). Check that it is running.`
      return E.left({ title: 'No answer', status: 0, detail })
    }
  }

  const send = <R extends Route>(route: R, request: AnyRequest): Promise<Result<ReplyOf<R>>> =>
    sendAndRead(route, request, (reply) => readReply(route.reply, reply))

  async function* items<Name extends ListName>(
    name: Name,
    request: AnyRequest,
  ): AsyncGenerator<Result<ItemOf<Name>>> {
    for (let query = request.query; ;) {
      const page: Result<Page<ItemOf<Name>>> = await send(routes[name], { ...request, query })
      if (E.isLeft(page)) return yield page
      yield* page.right.items.map((item) => E.right(item))
      if (page.right.next === null) return
      query = { ...query, cursor: page.right.next }
    }
  }

  return {
    items,
    all: async (name, request) => {
      const found = []
      for await (const item of items(name, request)) {
        if (E.isLeft(item)) return item
        found.push(item.right)
      }
      return E.right(found)
    },
    call: (name, request) => send(routes[name], request),
    streamExport: (id) =>
      sendAndRead(routes.exportTask, { params: { id } }, async (reply) =>
        reply.ok && reply.body ? E.right(reply.body) : readReply(t.never, reply),
      ),
    follow: (options) =>
      followEvents(addressOf(baseUrl, '/events', { query: options.query }), authorization, options),
  }
}
