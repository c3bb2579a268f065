import { setTimeout as sleep } from 'node:timers/promises'

/** Waits, but not past an abort. */
export const pause = (ms: number, signal: AbortSignal): Promise<unknown> =>
  sleep(ms, null, { signal }).catch(() => null)
