/** An immutable list, newest first. Adding to it copies nothing, which keeps a fold linear. */
export type Stack<A> = { readonly top: A; readonly rest: Stack<A> } | null

export const push = <A>(rest: Stack<A>, top: A): Stack<A> => ({ top, rest })

export const pushAll = <A>(stack: Stack<A>, items: readonly A[]): Stack<A> =>
  items.reduce(push, stack)

export const findNewest = <A>(stack: Stack<A>, wanted: (item: A) => boolean): A | null => {
  for (let node = stack; node; node = node.rest) if (wanted(node.top)) return node.top
  return null
}

/** The items above the newest one that is not `wanted`, oldest first. It reads no further. */
export const newestWhile = <A>(stack: Stack<A>, wanted: (item: A) => boolean): readonly A[] => {
  const items: A[] = []
  for (let node = stack; node && wanted(node.top); node = node.rest) items.push(node.top)
  return items.reverse()
}

export const oldestFirst = <A>(stack: Stack<A>): readonly A[] => newestWhile(stack, () => true)
