// The queue that gets turns to workers. The code that calls Temporal is built apart, since its types
// come with packages that a plain install leaves out.
import { Count, struct } from '@baton/shared/internal'
import * as t from 'io-ts'

/** All that the queue is told of a turn. */
export const Ticket = struct({ taskId: t.string, handoffIndex: Count, attempt: Count })
export type Ticket = t.TypeOf<typeof Ticket>

/** Any worker of a pool, or one worker. That worker passes the turn up unless it has a free slot. */
export interface Destination {
  readonly type: 'pool' | 'worker'
  readonly name: string
}

/** Gets turns to workers, and notices when one is lost. A function rejects while the queue is out of reach. */
export interface TurnQueue {
  readonly namespace: string
  /** How long a worker may be silent. */
  readonly heartbeatMs: number
  /** Does nothing for a turn that is already on offer. */
  readonly offer: (ticket: Ticket, to: Destination) => Promise<void>
  /** Resolves once no worker has the turn and none will get it, however that came about. */
  readonly ended: (ticket: Ticket, signal: AbortSignal) => Promise<unknown>
  readonly cancel: (ticket: Ticket) => Promise<unknown>
  readonly isReachable: () => Promise<boolean>
  readonly close: () => Promise<void>
}

/** Workers with the same providers form a pool, and take turns from that pool alone. */
export const poolOf = (providers: readonly string[]): string => providers.toSorted().join('+')

export interface TemporalSettings {
  readonly address: string
  readonly namespace: string
  readonly apiKey?: string
  readonly tls?: { readonly ca?: Buffer; readonly cert?: Buffer; readonly key?: Buffer }
}

export interface TurnWorkerOptions {
  readonly name: string
  readonly providers: readonly string[]
  readonly capacity: number
  readonly drainMs: number
  readonly temporal: TemporalSettings
}

export type RunTicket = (ticket: Ticket, stop: AbortSignal, heartbeatMs: number) => Promise<void>

export interface Temporal {
  readonly openQueue: (
    settings: TemporalSettings,
    heartbeatMs: number,
    report: (error: unknown) => void,
  ) => Promise<TurnQueue>
  readonly startTurnWorker: (
    options: TurnWorkerOptions,
    run: RunTicket,
  ) => Promise<{ readonly ended: Promise<void>; readonly drain: () => void }>
}

/** Every built module lies directly in dist/. */
export const loadTemporal = (): Promise<Temporal> =>
  import(new URL('temporal.js', import.meta.url).href)
