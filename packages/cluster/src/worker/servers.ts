// Sends a worker's requests to the servers. A request tries one after another until one answers it.
import { pause } from '@baton/orchestrator'
import { Problem } from '@baton/shared'
import { decodeJson, jsonOrNull, match, messageOf } from '@baton/shared/internal'
import * as E from 'fp-ts/lib/Either.js'
import type * as TE from 'fp-ts/lib/TaskEither.js'
import type * as t from 'io-ts'

const RETRY_MS = 500
/** A frozen server accepts a connection and never answers. Each further try waits longer, for a large pack. */
const FIRST_WAIT_MS = 15_000
/** An outage passes, but a 500 that keeps coming will not, so it is taken as the answer. */
const MAX_FAULTS = 10
const SMALL_BYTES = 1024 * 1024

export interface Reply {
  readonly status: number
  readonly bytes: Buffer
}

/** It fails only when `until` aborts, and then gives what went wrong with each server. */
export type Send = (
  path: string,
  token: string,
  body: string | Uint8Array<ArrayBuffer>,
  until: AbortSignal,
  key?: string,
) => TE.TaskEither<string, Reply>

const post = async (url: string, request: RequestInit): Promise<Reply> => {
  const response = await fetch(url, { ...request, method: 'POST' })
  return { status: response.status, bytes: Buffer.from(await response.arrayBuffer()) }
}

export const senderTo = (urls: readonly string[]): Send => {
  let preferred = Math.floor(Math.random() * urls.length)
  /** Aborts the small requests that wait on the preferred server, once any request has given it up. */
  const smallRequests = new Set<() => void>()
  const moveOnFrom = (at: number): void => {
    if (preferred !== at || urls.length === 1) return
    preferred = (at + 1) % urls.length
    for (const giveUp of smallRequests) giveUp()
  }
  return (path, token, body, until, key) => async () => {
    const headers = {
      authorization: `Bearer ${token}`,
      'content-type': 'application/json',
      ...(key && { 'idempotency-key': key }),
    }
    const causes = new Map<string, string>()
    let faults = 0
    for (let tries = 1; !until.aborted; tries++) {
      const at = preferred
      const url = urls[at]?.replace(/\/+$/, '') ?? ''
      const tried = new AbortController()
      const giveUp = (): void => tried.abort()
      const timer = setTimeout(giveUp, FIRST_WAIT_MS * Math.min(tries, 20))
      until.addEventListener('abort', giveUp)
      if (body.length < SMALL_BYTES && !path.endsWith('/pack')) smallRequests.add(giveUp)
      try {
        const reply = await post(url + path, { headers, body, signal: tried.signal })
        if (reply.status < 500 || (reply.status === 500 && ++faults >= MAX_FAULTS))
          return E.right(reply)
        causes.set(url, detailOf(reply))
      } catch (error) {
        const cause = error instanceof Error ? (error.cause ?? error) : error
        if (!tried.signal.aborted) causes.set(url, messageOf(cause))
        else if (!causes.has(url)) causes.set(url, 'it did not answer in time')
      } finally {
        clearTimeout(timer)
        smallRequests.delete(giveUp)
        until.removeEventListener('abort', giveUp)
      }
      moveOnFrom(at)
      if (tries >= urls.length) await pause(RETRY_MS, until)
    }
    const all = [...causes].map((pair) => pair.join(': ')).join('; ')
    return E.left(`No Baton server takes work (${all}).`)
  }
}

const detailOf = ({ status, bytes }: Reply): string =>
  match(Problem, jsonOrNull(bytes.toString()))?.detail ?? `It answered ${status}.`

/** A refusal gives the server's own words. */
export const bytesOfReply = (reply: Reply): E.Either<string, Buffer> =>
  reply.status === 200 ? E.right(reply.bytes) : E.left(detailOf(reply))

export const decodeReply = <A>(codec: t.Decoder<unknown, A>, reply: Reply): E.Either<string, A> =>
  E.flatMap(bytesOfReply(reply), (bytes) => decodeJson(codec, String(bytes), "the server's reply"))
