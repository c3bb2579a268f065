// Every opencode process serves an HTTP API on loopback. It can do much that its ACP side cannot.
import { randomUUID } from 'node:crypto'
import { once } from 'node:events'
import { createInterface } from 'node:readline'
import { Readable } from 'node:stream'
import { findFreePort } from '@baton/process'
import type { Environment } from '@baton/process'
import { jsonOrNull, match } from '@baton/shared/internal'
import * as t from 'io-ts'

const HOST = '127.0.0.1'
const USER = 'opencode'

export interface Server {
  readonly port: number
  /** The options and environment with which opencode must be started to be this server. */
  readonly options: readonly string[]
  readonly env: Environment
  /** Each of these rejects when opencode refuses, is gone, or answers in another form. */
  readonly get: <A, O>(path: string, reply: t.Type<A, O>) => Promise<A>
  readonly send: (method: 'POST' | 'DELETE', path: string, body?: unknown) => Promise<unknown>
  /** Resolves once it is listening. `listener` then gets each event, until opencode exits. */
  readonly subscribe: (listener: (event: unknown) => void) => Promise<void>
}

/** In ACP mode opencode does not say which port it has, so it must be given one. */
export const planServer = async (): Promise<Server> => {
  const [port, password] = [await findFreePort(), randomUUID()]
  const headers = {
    authorization: `Basic ${btoa(`${USER}:${password}`)}`,
    'content-type': 'application/json',
  }
  const request = async (method: string, path: string, body?: unknown): Promise<Response> => {
    const url = `http://${HOST}:${port}${path}`
    const response = await fetch(url, { method, headers, body: JSON.stringify(body) })
    if (response.ok) return response
    throw new Error(`${method} ${path} gave ${response.status}: ${await response.text()}`)
  }

  return {
    port,
    options: [`--hostname=${HOST}`, `--port=${port}`],
    env: { OPENCODE_SERVER_USERNAME: USER, OPENCODE_SERVER_PASSWORD: password },
    get: async (path, reply) => {
      const value = match(reply, await (await request('GET', path)).json())
      if (value === null) throw new Error(`Baton cannot read opencode's answer to GET ${path}.`)
      return value
    },
    send: async (method, path, body) => (await request(method, path, body)).json(),
    subscribe: async (listener) => {
      const { body } = await request('GET', '/event')
      const lines = createInterface({ input: Readable.from(body ?? []) })
      lines.on('line', (line) => line.startsWith('data:') && listener(jsonOrNull(line.slice(5))))
      // The stream breaks when opencode is ended.
      lines.on('error', () => undefined)
      await once(lines, 'line')
    },
  }
}
