// A worker's way to the servers. A request goes to the next one until one answers it.
import { pause } from '@baton/orchestrator/for-cluster'
import { Problem } from '@baton/shared'
import { decodeJson, jsonOrNull, match, messageOf } from '@baton/shared/internal'
import * as E from 'fp-ts/lib/Either.js'
import type * as t from 'io-ts'

const RETRY_MS = 500
/** A frozen server accepts a connection and never answers. Each further try waits longer, for a large pack. */
const FIRST_WAIT_MS = 15_000
/** A fault that every server repeats will not pass, unlike an outage. */
const MOST_FAULTS = 10
const SMALL_BYTES = 1024 * 1024

export interface Reply {
  readonly status: number
  readonly bytes: Buffer
}

export interface Servers {
  /** Rejects only when `until` aborts, with each server's cause. */
  readonly send: (
    path: string,
    token: string,
    body: string | Uint8Array<ArrayBuffer>,
    until: AbortSignal,
    key?: string,
  ) => Promise<Reply>
}

export const serversAt = (urls: readonly string[]): Servers => {
  let preferred = Math.floor(Math.random() * urls.length)
  /** Small requests that are on their way to the preferred server. They leave it when any request has. */
  const followers = new Set<() => void>()
  const leave = (at: number): void => {
    if (preferred !== at || urls.length === 1) return
    preferred = (at + 1) % urls.length
    for (const giveUp of followers) giveUp()
  }
  return {
    send: async (path, token, body, until, key) => {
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
        if (body.length < SMALL_BYTES && !path.endsWith('/pack')) followers.add(giveUp)
        try {
          const response = await fetch(url + path, {
            method: 'POST',
            headers,
            body,
            signal: tried.signal,
          })
          const reply = {
            status: response.status,
            bytes: Buffer.from(await response.arrayBuffer()),
          }
          if (reply.status < 500 || (reply.status === 500 && ++faults >= MOST_FAULTS)) return reply
          causes.set(url, detailOf(reply))
        } catch (error) {
          const cause = error instanceof Error ? (error.cause ?? error) : error
          if (!tried.signal.aborted) causes.set(url, messageOf(cause))
          else if (!causes.has(url)) causes.set(url, 'it did not answer in time')
        } finally {
          clearTimeout(timer)
          followers.delete(giveUp)
          until.removeEventListener('abort', giveUp)
        }
        leave(at)
        if (tries >= urls.length) await pause(RETRY_MS, until)
      }
      const told = [...causes].map((pair) => pair.join(': ')).join('; ')
      throw new Error(`No Baton server takes work (${told}).`)
    },
  }
}

const detailOf = ({ status, bytes }: Reply): string =>
  match(Problem, jsonOrNull(bytes.toString()))?.detail ?? `It answered ${status}.`

/** A reply's bytes. A refusal is thrown, with the server's words. */
export const bytesIn = (reply: Reply): Buffer => {
  if (reply.status !== 200) throw new Error(detailOf(reply))
  return reply.bytes
}

export const valueIn = <A>(codec: t.Decoder<unknown, A>, reply: Reply): A => {
  const value = decodeJson(codec, bytesIn(reply).toString(), "the server's reply")
  if (E.isLeft(value)) throw new Error(value.left)
  return value.right
}
