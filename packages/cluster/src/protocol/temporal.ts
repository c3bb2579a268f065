// What the rest of Baton knows of Temporal. The code behind it is built apart, since its types come
// with packages that a plain install leaves out.
import type { Ticket, TurnQueue } from './queue.js'

export interface TemporalSettings {
  readonly address: string
  readonly namespace: string
  readonly apiKey?: string
  readonly tls?: { readonly ca?: Buffer; readonly cert?: Buffer; readonly key?: Buffer }
}

export interface TurnWorkerOptions {
  readonly name: string
  readonly pool: string
  readonly capacity: number
  readonly drainMs: number
  readonly runTurn: (ticket: Ticket, cancelled: AbortSignal, heartbeatMs: number) => Promise<void>
}

export interface Temporal {
  readonly openQueue: (
    settings: TemporalSettings,
    heartbeatMs: number,
    report: (error: unknown) => void,
  ) => Promise<TurnQueue>
  readonly startTurnWorker: (
    settings: TemporalSettings,
    options: TurnWorkerOptions,
  ) => Promise<{ readonly ended: Promise<void>; readonly drain: () => void }>
}

/** Every built module lies directly in dist/. */
export const loadTemporal = async (): Promise<Temporal> =>
  (await import(new URL('temporal.js', import.meta.url).href)).temporal
