// Decides which nodes run next, and what the state becomes. All of it is pure.
import { messageOf } from '@baton/shared/internal'
import * as E from 'fp-ts/lib/Either.js'
import { edgesOf } from '../definition/define.js'
import { frozenJson } from '../definition/json.js'
import { END } from '../definition/types.js'
import type { Edge, NodeDefinition, NodeResult, Workflow } from '../definition/types.js'

export interface Scheduler<S> {
  readonly nodeOf: (id: string) => NodeDefinition<S>
  /** Applies the updates in order. Fails if a reducer throws, or gives something that is not JSON. */
  readonly merge: (state: S, ...updates: readonly object[]) => E.Either<string, S>
  readonly successors: (id: string, result: NodeResult<S>, state: S) => E.Either<string, string[]>
  /** The due nodes that can run, in listed order. A join waits while a branch before it is due. */
  readonly ready: (due: readonly string[]) => readonly string[]
}

type EdgesByNode<S> = ReadonlyMap<string, readonly Edge<S>[]>

const groupBy = <S>(end: 'from' | 'to', edges: readonly Edge<S>[]): EdgesByNode<S> => {
  const groups = new Map<string, Edge<S>[]>()
  for (const edge of edges) groups.set(edge[end], [...(groups.get(edge[end]) ?? []), edge])
  return groups
}

/** All but the back edges of a depth-first search, which are the edges that close a loop. */
const forwardEdges = <S>(ids: readonly string[], outgoing: EdgesByNode<S>): readonly Edge<S>[] => {
  const forward: Edge<S>[] = []
  const visits = new Map<string, 'open' | 'done'>()
  for (const root of ids) {
    const stack = visits.has(root) ? [] : [{ id: root, edges: [...(outgoing.get(root) ?? [])] }]
    for (let top = stack.at(-1); top; top = stack.at(-1)) {
      const edge = top.edges.shift()
      visits.set(top.id, edge ? 'open' : 'done')
      if (!edge) stack.pop()
      else if (visits.get(edge.to) !== 'open') {
        forward.push(edge)
        if (!visits.has(edge.to))
          stack.push({ id: edge.to, edges: [...(outgoing.get(edge.to) ?? [])] })
      }
    }
  }
  return forward
}

export const createScheduler = <S extends object>(workflow: Workflow<S>): Scheduler<S> => {
  const { nodes, reducers = {} } = workflow
  const edges = edgesOf(workflow)
  const indexes = new Map(nodes.map(({ id }, at) => [id, at]))
  const outgoing = groupBy('from', edges)
  const incoming = groupBy('to', edges)
  const incomingForward = groupBy('to', forwardEdges([...indexes.keys()], outgoing))
  const reducerByKey = new Map<string, unknown>(Object.entries(reducers))

  /** For a join, where forward edges meet: every node that leads to it. Else none. */
  const awaitedBy = (id: string): ReadonlySet<string> => {
    const before = new Set(incomingForward.get(id)?.map(({ from }) => from))
    if (before.size < 2) return new Set()
    for (const other of before)
      for (const { from } of incoming.get(other) ?? []) if (from !== id) before.add(from)
    return before
  }

  const applyUpdate = (soFar: E.Either<string, S>, update: object): E.Either<string, S> => {
    if (E.isLeft(soFar)) return soFar
    const fields = new Map<string, unknown>(Object.entries(soFar.right))
    for (const [key, value] of Object.entries(update)) {
      const reducer = reducerByKey.get(key)
      try {
        fields.set(key, typeof reducer === 'function' ? reducer(fields.get(key), value) : value)
      } catch (error) {
        return E.left(`the reducer of "${key}" threw: ${messageOf(error)}`)
      }
    }
    const merged = { ...soFar.right, ...Object.fromEntries(fields) }
    return E.tryCatch(() => frozenJson(merged, 'state'), messageOf)
  }

  const followEdges = (id: string, state: S): readonly string[] =>
    (outgoing.get(id) ?? []).filter(({ when }) => !when || when(state)).map(({ to }) => to)

  return {
    nodeOf: (id) => {
      const node = nodes[indexes.get(id) ?? -1]
      if (!node) throw new Error(`there is no node "${id}" to go to`)
      return node
    },
    merge: (state, ...updates) => updates.reduce(applyUpdate, E.right(state)),
    successors: (id, { goto }, state) => {
      const ids = [goto ?? followEdges(id, state)].flat().filter((to) => to !== END)
      const unknown = ids.find((to) => !indexes.has(to))
      return unknown === undefined ? E.right(ids) : E.left(`there is no node "${unknown}" to go to`)
    },
    ready: (due) => {
      if (due.length < 2) return due
      const listed = [...new Set(due)].sort((a, b) => (indexes.get(a) ?? 0) - (indexes.get(b) ?? 0))
      const free = listed.filter((id) => {
        const awaited = awaitedBy(id)
        return !listed.some((other) => awaited.has(other))
      })
      // Joins that wait for each other would deadlock, so the first listed runs.
      return free.length > 0 ? free : listed.slice(0, 1)
    },
  }
}
