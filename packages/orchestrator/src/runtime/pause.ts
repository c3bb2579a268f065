import { setTimeout as sleep } from 'node:timers/promises'

/** Waits, but not past an abort. */
export const pause = (ms: number, signal: AbortSignal): Promise<unknown> =>
  sleep(ms, null, { signal }).catch(() => null)

/** Tries `ask` again after each pause, until it resolves or the signal aborts. With no pause left, it rejects. */
export const insist = async (
  ask: () => Promise<void>,
  signal: AbortSignal,
  pauseMs: (failures: number) => number | undefined = () => 1000,
): Promise<void> => {
  for (let failures = 0; !signal.aborted; failures++) {
    try {
      return await ask()
    } catch (error) {
      const ms = pauseMs(failures)
      if (ms === undefined) throw error
      await pause(ms, signal)
    }
  }
}
