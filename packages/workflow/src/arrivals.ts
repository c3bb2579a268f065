/** What waits for a run's abort. A listener for each step would cost more than a quick step does. */
const sleepers = new WeakMap<AbortSignal, Set<() => void>>()

const sleepersOn = (signal: AbortSignal): Set<() => void> => {
  const known = sleepers.get(signal)
  if (known) return known
  const all = new Set<() => void>()
  signal.addEventListener('abort', () => all.forEach((wake) => wake()))
  sleepers.set(signal, all)
  return all
}

/** Gives each promise's value as it comes, and null if the signal aborts first. */
export const asTheyCome = <A>(
  promises: readonly Promise<A>[],
  signal: AbortSignal,
): (() => Promise<A | null>) => {
  const arrived: A[] = []
  let wake = (): void => undefined
  for (const promise of promises) void promise.then((value) => (arrived.push(value), wake()))
  return async () => {
    if (arrived.length === 0 && !signal.aborted) {
      await new Promise<void>((resolve) => sleepersOn(signal).add((wake = resolve)))
      sleepersOn(signal).delete(wake)
    }
    return signal.aborted ? null : (arrived.shift() ?? null)
  }
}
