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

/** Splits a list into runs. An item joins the latest run if it belongs with that run's first item. */
export const groupAdjacent = <A>(
  items: readonly A[],
  belongTogether: (first: A, next: A) => boolean,
): readonly (readonly [A, ...A[]])[] => {
  const groups: [A, ...A[]][] = []
  for (const item of items) {
    const group = groups.at(-1)
    if (group && belongTogether(group[0], item)) group.push(item)
    else groups.push([item])
  }
  return groups
}
