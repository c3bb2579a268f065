/** An immutable list, newest first. Adding to it copies nothing, which keeps a fold linear. */
export type Stack<A> = { readonly top: A; readonly rest: Stack<A> } | null

export const push = <A>(rest: Stack<A>, top: A): Stack<A> => ({ top, rest })

export const findNewest = <A>(stack: Stack<A>, wanted: (item: A) => boolean): A | null => {
  for (let node = stack; node; node = node.rest) if (wanted(node.top)) return node.top
  return null
}

export const oldestFirst = <A>(stack: Stack<A>): readonly A[] => {
  const items: A[] = []
  for (let node = stack; node; node = node.rest) items.push(node.top)
  return items.reverse()
}
