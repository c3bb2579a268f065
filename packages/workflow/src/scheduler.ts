// What runs next, and what the state becomes. All of it is pure.
import { messageOf } from '@baton/shared/internal'
import { frozenJson } from './json.js'
import { END, type Edge, type NodeDefinition, type NodeResult, type Workflow } from './types.js'

export interface Schedule<S> {
  readonly nodeOf: (id: string) => NodeDefinition<S>
  readonly merge: (state: S, update: object) => S
  readonly successors: (id: string, result: NodeResult<S>, stateAfter: S) => readonly string[]
  /** Of the nodes that are due, those that run now, in listed order. The others wait. */
  readonly ready: (due: readonly string[]) => readonly string[]
}

const groupBy = <A>(items: readonly A[], keyOf: (item: A) => string): ReadonlyMap<string, A[]> => {
  const groups = new Map<string, A[]>()
  for (const item of items) groups.set(keyOf(item), [...(groups.get(keyOf(item)) ?? []), item])
  return groups
}

/** The edges that close no loop, as a walk from the first node finds them. */
const forwardEdges = <S>(
  ids: readonly string[],
  outgoing: ReadonlyMap<string, Edge<S>[]>,
): readonly Edge<S>[] => {
  const forward: Edge<S>[] = []
  const visits = new Map<string, 'open' | 'done'>()
  for (const root of ids) {
    const trail = visits.has(root) ? [] : [{ id: root, left: [...(outgoing.get(root) ?? [])] }]
    for (let top = trail.at(-1); top; top = trail.at(-1)) {
      const edge = top.left.shift()
      visits.set(top.id, edge ? 'open' : 'done')
      if (!edge) trail.pop()
      else if (visits.get(edge.to) !== 'open') {
        forward.push(edge)
        if (!visits.has(edge.to))
          trail.push({ id: edge.to, left: [...(outgoing.get(edge.to) ?? [])] })
      }
    }
  }
  return forward
}

export const scheduleOf = <S extends object>({
  nodes,
  edges = [],
  reducers = {},
}: Workflow<S>): Schedule<S> => {
  const places = new Map(nodes.map(({ id }, at) => [id, at]))
  const outgoing = groupBy(edges, ({ from }) => from)
  const incoming = groupBy(forwardEdges([...places.keys()], outgoing), ({ to }) => to)
  const anyIncoming = groupBy(edges, ({ to }) => to)
  const reducerFor = new Map<string, unknown>(Object.entries(reducers))

  const nodeOf = (id: string): NodeDefinition<S> => {
    const node = nodes[places.get(id) ?? -1]
    if (!node) throw new Error(`there is no node "${id}" to go to`)
    return node
  }

  /** Where forward edges meet, the nodes that lead there, also by way of a branch's own loop. */
  const awaitedBy = (id: string): ReadonlySet<string> => {
    const before = new Set(incoming.get(id)?.map(({ from }) => from))
    if (before.size < 2) return new Set()
    for (const other of before)
      for (const { from } of anyIncoming.get(other) ?? []) if (from !== id) before.add(from)
    return before
  }

  const reduce = (key: string, current: unknown, update: unknown): unknown => {
    const reducer = reducerFor.get(key)
    try {
      return typeof reducer === 'function' ? reducer(current, update) : update
    } catch (cause) {
      throw new Error(`the reducer of "${key}" threw: ${messageOf(cause)}`, { cause })
    }
  }

  return {
    nodeOf,
    merge: (state, update) => {
      const current = new Map<string, unknown>(Object.entries(state))
      const changes = Object.entries(update).map(([key, value]) => [
        key,
        reduce(key, current.get(key), value),
      ])
      return changes.length === 0
        ? state
        : frozenJson<S>({ ...state, ...Object.fromEntries(changes) }, 'state')
    },
    successors: (id, { goto }, stateAfter) => {
      const byEdges = (): readonly string[] =>
        edges.length > 0
          ? (outgoing.get(id) ?? [])
              .filter(({ when }) => !when || when(stateAfter))
              .map(({ to }) => to)
          : [nodes[(places.get(id) ?? 0) + 1]?.id ?? END]
      return [goto ?? byEdges()]
        .flat()
        .filter((to) => to !== END)
        .map((to) => nodeOf(to).id)
    },
    ready: (due) => {
      if (due.length < 2) return due
      const listed = [...new Set(due)].sort((a, b) => (places.get(a) ?? 0) - (places.get(b) ?? 0))
      const free = listed.filter((id) => {
        const awaited = awaitedBy(id)
        return !listed.some((other) => awaited.has(other))
      })
      return free.length > 0 ? free : listed.slice(0, 1)
    },
  }
}

/** A named phase's message always reads `[Phase Name] Text`. */
export const announcement = (
  phaseName: string | undefined,
  message: string | undefined,
): string | null => {
  if (phaseName === undefined) return message ?? null
  const prefix = `[${phaseName}]`
  let text = message?.trim() ?? ''
  while (text.startsWith(prefix)) text = text.slice(prefix.length).trimStart()
  return `${prefix} ${text || 'Completed.'}`
}
