// Calls one repository's part of a forge's REST API.
import { setTimeout as sleep } from 'node:timers/promises'
import { decode } from '@baton/shared'
import { clip, jsonOrNull, list, match, messageOf, struct } from '@baton/shared/internal'
import * as E from 'fp-ts/lib/Either.js'
import * as TE from 'fp-ts/lib/TaskEither.js'
import * as t from 'io-ts'
import { hostOf } from './address.js'
import type { ForgeAddress, ForgeError, ForgeTask } from './forge.js'
import type { Token } from './token.js'

const TIME_LIMIT_MS = 30_000
/** A request waits this long when it is told to. For longer it fails, and says until when. */
const LONGEST_WAIT_MS = 15_000
const USUAL_WAIT_MS = 60_000
const TRIES = 3
const MOST_PAGES = 100
const REPLIES_KEPT = 500
const LOG_CHARS = 6000

interface Reply {
  readonly status: number
  readonly headers: Headers
  readonly text: string
}

/** What lasts from one use of a host to the next. */
export interface HostMemory {
  /** By address, for conditional requests. */
  readonly replies: Map<string, Reply>
  /** The time before which the host wants no request. */
  notBeforeMs: number
}

export interface Rest {
  readonly get: <A>(codec: t.Type<A>, path: string) => ForgeTask<A>
  /** Reads every page. `field` has the items, where a page is an object. With `pages`, it stops there. */
  readonly list: <A>(
    item: t.Type<A>,
    path: string,
    options?: { readonly field?: string; readonly pages?: number },
  ) => ForgeTask<readonly A[]>
  readonly send: <A>(method: string, path: string, body: object, codec: t.Type<A>) => ForgeTask<A>
  /** The end of a long text, such as a log. */
  readonly tail: (path: string) => ForgeTask<string>
}

interface Request {
  readonly method: string
  readonly url: string
  readonly body?: object
  /** Keeps only this much of the reply's end. */
  readonly chars?: number
}

const readText = async ({ body }: Response, chars = Infinity): Promise<string> => {
  let text = ''
  for await (const part of body?.pipeThrough(new TextDecoderStream()) ?? [])
    text = (text + part).slice(-chars)
  return text
}

/** When the forge wants the next request, or null if it does not say. */
const askedToWaitUntil = ({ status, headers }: Reply): number | null => {
  const after = headers.get('retry-after')
  if (after && status >= 400)
    return /^\d+$/.test(after) ? Date.now() + Number(after) * 1000 : Date.parse(after) || null
  if (headers.get('x-ratelimit-remaining') === '0')
    return Number(headers.get('x-ratelimit-reset')) * 1000 || Date.now() + USUAL_WAIT_MS
  return status === 429 ? Date.now() + USUAL_WAIT_MS : null
}

const Said = struct({ message: t.string })
const Details = struct({ errors: list(t.union([t.string, Said])) })

const wordsIn = (text: string): string => {
  const json = jsonOrNull(text)
  const details = match(Details, json)?.errors.map((it) => (Said.is(it) ? it.message : it)) ?? []
  return clip([match(Said, json)?.message, ...details].filter(Boolean).join(': '), 500)
}

/** Only the query of a link is used, so that no reply can send the token elsewhere. */
const nextQuery = ({ headers }: Reply): string | null =>
  /<[^>?]*(\?[^>]*)>;\s*rel="next"/.exec(headers.get('link') ?? '')?.[1] ?? null

/** A path that begins with `//` is below the API itself. Any other is below the repository. */
export const createRest = (
  address: ForgeAddress,
  token: Token,
  memory: HostMemory,
  signal: AbortSignal,
): Rest => {
  const host = hostOf(address)
  const urlOf = (path: string): string =>
    address.api + (path.startsWith('//') ? path.slice(1) : `/repos/${address.repo}${path}`)
  const withoutToken = (text: string): string =>
    token.value.length < 8 ? text : text.replaceAll(token.value, '***')
  const unavailable = (detail: string): E.Either<ForgeError, never> =>
    E.left({ kind: 'unavailable', detail: withoutToken(detail) })

  const describeRefusal = ({ method, url }: Request, { status, text }: Reply): ForgeError => {
    const words = withoutToken(wordsIn(text))
    const what = `${method} ${url.slice(address.api.length).replace(/\?.*/, '')}`
    const failure = (kind: ForgeError['kind'], detail: string): ForgeError => ({
      kind,
      detail,
      status,
    })
    if (status >= 500)
      return failure('unavailable', `${host} is not answering properly (${status}).`)
    if (status === 401)
      return failure('unusable', `${host} refused ${token.source}. It is wrong, or has expired.`)
    if (status === 403)
      return failure(
        'unusable',
        `${token.source} lacks the right to ${what} on ${host}. ${words}`.trim(),
      )
    if (status === 404)
      return failure(
        'not_found',
        `${host} does not have ${what.slice(method.length + 1)}, or ${token.source} may not see it.`,
      )
    return failure('unusable', `${host} refused ${what} (${status}). ${words}`.trim())
  }

  /** `fetch` leaves the token out when it is redirected to another host, as it is for a log. */
  const fetchOnce = async ({ method, url, body, chars }: Request): Promise<Reply> => {
    const known = method === 'GET' ? memory.replies.get(url) : undefined
    const response = await fetch(url, {
      method,
      body: body && JSON.stringify(body),
      signal: AbortSignal.any([signal, AbortSignal.timeout(TIME_LIMIT_MS)]),
      headers: {
        authorization: `Bearer ${token.value}`,
        accept: 'application/json',
        'user-agent': 'baton',
        ...(body && { 'content-type': 'application/json' }),
        ...(known && { 'if-none-match': known.headers.get('etag') ?? '' }),
      },
    })
    const { status, headers, ok } = response
    const reply = { status, headers, text: await readText(response, chars) }
    memory.notBeforeMs = Math.max(memory.notBeforeMs, askedToWaitUntil(reply) ?? 0)
    if (status === 304 && known) return known
    if (ok && method === 'GET' && headers.has('etag')) memory.replies.set(url, reply)
    for (const old of [...memory.replies.keys()].slice(0, -REPLIES_KEPT)) memory.replies.delete(old)
    return reply
  }

  const ask = async (request: Request): Promise<E.Either<ForgeError, Reply>> => {
    for (let tries = 1; ; tries++) {
      const waitMs = memory.notBeforeMs - Date.now()
      if (waitMs > LONGEST_WAIT_MS || tries > TRIES)
        return unavailable(
          `${host} has asked Baton to wait until ${new Date(memory.notBeforeMs).toISOString()}.`,
        )
      if (waitMs > 0) await sleep(waitMs, null, { signal })
      const reply = await fetchOnce(request)
      if (reply.status < 300) return E.right(reply)
      const isLimited = [403, 429, 503].includes(reply.status) && askedToWaitUntil(reply) !== null
      if (!isLimited) return E.left(describeRefusal(request, reply))
    }
  }

  const call =
    (request: Request): ForgeTask<Reply> =>
    () =>
      ask(request).catch((error: unknown) =>
        signal.aborted
          ? E.left({ kind: 'cancelled', detail: 'It was cancelled.' })
          : unavailable(
              `Cannot reach ${host}: ${messageOf(error instanceof Error ? (error.cause ?? error) : error)}.`,
            ),
      )

  const read = <A>(codec: t.Type<A>, json: unknown): E.Either<ForgeError, A> =>
    E.mapLeft((cause: string): ForgeError => ({
      kind: 'unusable',
      detail: `${address.api} does not answer as ${address.kind} does: ${cause}.`,
    }))(decode(codec, json, 'its reply'))

  const callFor = <A>(codec: t.Type<A>, request: Request): ForgeTask<A> =>
    TE.flatMapEither(call(request), ({ text }) => read(codec, jsonOrNull(text)))

  return {
    get: (codec, path) => callFor(codec, { method: 'GET', url: urlOf(path) }),
    send: (method, path, body, codec) => callFor(codec, { method, url: urlOf(path), body }),
    tail: (path) =>
      TE.map(({ text }: Reply) => withoutToken(text))(
        call({ method: 'GET', url: urlOf(path), chars: LOG_CHARS }),
      ),
    list:
      <A>(item: t.Type<A>, path: string, { field = '', pages = Infinity } = {}) =>
      async () => {
        const [place = '', own] = urlOf(path).split('?')
        const size = address.kind === 'gitea' ? 'limit=50' : 'per_page=100'
        const items: A[] = []
        let query: string | null = `?${own ? `${own}&` : ''}${size}`
        for (let page = 1; query && page <= pages; page++) {
          if (page > MOST_PAGES)
            return E.left({
              kind: 'unusable',
              detail: `${place} has more than ${MOST_PAGES} pages.`,
            })
          const reply = await call({ method: 'GET', url: place + query })()
          if (E.isLeft(reply)) return reply
          const json = jsonOrNull(reply.right.text)
          const inner = field && t.UnknownRecord.is(json) ? json[field] : json
          // Gitea writes an empty list as null.
          const found = read(
            list(item),
            inner === null && reply.right.text.includes('null') ? [] : inner,
          )
          if (E.isLeft(found)) return found
          items.push(...found.right)
          query = nextQuery(reply.right)
        }
        return E.right(items)
      },
  }
}

/** Goes on with `fallback` where the forge has no such thing. */
export const orIfMissing = <A>(fallback: A): ((call: ForgeTask<A>) => ForgeTask<A>) =>
  TE.orElse((error: ForgeError) =>
    error.kind === 'not_found' ? TE.right(fallback) : TE.left(error),
  )
