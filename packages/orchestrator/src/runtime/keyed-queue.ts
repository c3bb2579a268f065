/** Runs jobs with the same key one after another, in the order in which they came. */
export type KeyedQueue = <A>(key: string, job: () => Promise<A>) => Promise<A>

export const keyedQueue = (): KeyedQueue => {
  const tails = new Map<string, Promise<void>>()
  return (key, job) => {
    const result = (tails.get(key) ?? Promise.resolve()).then(job)
    const forget = (): void => void (tails.get(key) === tail && tails.delete(key))
    const tail = result.then(forget, forget)
    tails.set(key, tail)
    return result
  }
}
