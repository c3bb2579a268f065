/** Merges `more` into a list that is sorted by key. An item replaces one with the same key. */
export const mergeBy = <A>(
  keyOf: (item: A) => number,
  known: readonly A[],
  more: readonly A[],
): readonly A[] => {
  const [last, only] = [known.at(-1), more.length === 1 ? more[0] : undefined]
  if (only && (!last || keyOf(last) < keyOf(only))) return [...known, only]
  const byKey = new Map([...known, ...more].map((item) => [keyOf(item), item]))
  return [...byKey.values()].sort((a, b) => keyOf(a) - keyOf(b))
}

export const toggle = <A>(set: ReadonlySet<A>, item: A): ReadonlySet<A> =>
  new Set(set.has(item) ? [...set].filter((other) => other !== item) : [...set, item])
