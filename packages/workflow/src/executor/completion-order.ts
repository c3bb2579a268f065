/** All waiters share one abort listener, since adding one takes longer than a quick step runs. */
const waiters = new WeakMap<AbortSignal, Set<() => void>>()

const waitersOn = (signal: AbortSignal): Set<() => void> => {
  const known = waiters.get(signal)
  if (known) return known
  const all = new Set<() => void>()
  signal.addEventListener('abort', () => all.forEach((wake) => wake()))
  waiters.set(signal, all)
  return all
}

/** Each call of the result gives the next promise's value to arrive, or null after an abort. */
export const inCompletionOrder = <A>(
  promises: readonly Promise<A>[],
  signal: AbortSignal,
): (() => Promise<A | null>) => {
  const completed: A[] = []
  let wake = (): void => undefined
  for (const promise of promises) void promise.then((value) => (completed.push(value), wake()))
  return async () => {
    if (completed.length === 0 && !signal.aborted) {
      await new Promise<void>((resolve) => waitersOn(signal).add((wake = resolve)))
      waitersOn(signal).delete(wake)
    }
    return signal.aborted ? null : (completed.shift() ?? null)
  }
}
