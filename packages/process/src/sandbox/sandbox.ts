// What a sandboxed program has and may reach.
import type { RequestListener } from 'node:http'
import type { Mount } from './mounts.js'

/** One address of a server in this process, and what answers that server's requests. */
export interface Relay {
  readonly url: string
  readonly answer: RequestListener
}

export interface Sandbox {
  readonly mounts: readonly Mount[]
  /** The variables that it keeps besides the basic ones. A `*` stands for any text. */
  readonly variables: readonly string[]
  readonly hosts: readonly string[]
  /** Decides on a host that `hosts` lacks. It never rejects. */
  readonly mayReach: (host: string) => Promise<boolean>
  /** What a program reaches at `RELAY_URL`. */
  readonly relay?: Relay
  /** Ports on which a program listens, and which are called from outside. */
  readonly servedPorts?: readonly number[]
}

export const PROXY_PORT = 28128
export const RELAY_PORT = 28129
export const RELAY_URL = `http://127.0.0.1:${RELAY_PORT}/mcp`
